import * as z from 'zod';
import { Id } from './agent.ts';
import type { Route } from './route.ts';
import { Firing, NewTrigger, Trigger, TriggerChanges, TriggerPage } from './triggers.ts';

const Timing = z.object({
  cron: z.string().trim().max(200).describe('Five fields: minute, hour, day of the month, month, day of the week.'),
  timeZone: z.string().trim().max(64).describe('An IANA name, such as Europe/Berlin.'),
});
export type Timing = z.infer<typeof Timing>;

export const Schedule = Trigger.extend({ ...Timing.shape, nextAt: z.int().nullable().describe('Null while paused.') });
export type Schedule = z.infer<typeof Schedule>;

export const SCHEDULE_API = {
  'GET /schedules': {
    summary: 'The schedules of the rooms that the caller may read, newest first',
    query: TriggerPage,
    answer: z.object({ schedules: z.array(Schedule), next: Id.nullable() }),
  },
  'POST /schedules': {
    summary: "Add a schedule, which asks in the caller's name",
    idempotent: true,
    body: NewTrigger.extend(Timing.shape),
    answer: Schedule,
  },
  'PATCH /schedules/:id': {
    summary: 'Change, pause or resume a schedule, as its maker; an admin may only pause it',
    body: TriggerChanges.extend(Timing.partial().shape),
    answer: Schedule,
  },
  'DELETE /schedules/:id': { summary: 'Remove a schedule, as its maker or an admin', answer: z.object({}) },
  'POST /schedules/:id/run': { summary: 'Run a schedule now, as its maker', idempotent: true, answer: Firing },
  'GET /schedules/:id/runs': {
    summary: "A schedule's recent runs, newest first",
    answer: z.object({ runs: z.array(Firing) }),
  },
  'GET /schedule-times': {
    summary: 'When a schedule would run next',
    query: Timing,
    answer: z.object({ times: z.array(z.int()) }),
  },
} as const satisfies Record<string, Route>;
