import * as z from 'zod';
import { Id } from './agent.ts';
import { Job } from './jobs.ts';
import { LIMITS } from './limits.ts';
import type { Route } from './route.ts';
import { UsageReport } from './usage.ts';
import { Author, Device } from './views.ts';

const Session = z.object({
  conversation: Id,
  room: Id,
  title: z.string(),
  agent: z.string().describe('The name of the agent asked last there.'),
  active: z.boolean().describe('It has a turn on this device that has not ended.'),
  askedAt: z.int(),
});
export type Session = z.infer<typeof Session>;

const DeviceSessions = Device.pick({ id: true, label: true, owner: true, online: true }).extend({
  sessions: z.array(Session).describe('Conversations with turns on this device, the one asked last first.'),
  more: z.boolean().describe('It has older sessions too.'),
});
export type DeviceSessions = z.infer<typeof DeviceSessions>;

const RecentMessage = z.object({
  conversation: Id,
  room: Id,
  title: z.string().describe("The conversation's."),
  position: z.int(),
  author: Author,
  text: z.string().describe('Its beginning.'),
  createdAt: z.int(),
});
export type RecentMessage = z.infer<typeof RecentMessage>;

const workspace = z.string().max(200).optional();
const devices = z.coerce
  .number<number>()
  .int()
  .min(1)
  .optional()
  .describe("At most so many devices: the caller's own, then those online.");

export const OVERVIEW_API = {
  'GET /overview': {
    summary: 'What is going on in a workspace, as far as the caller may read it',
    query: z.object({ workspace, devices }),
    answer: z.object({
      devices: z.array(DeviceSessions),
      lanes: UsageReport.shape.lanes,
      working: z.array(Job),
      finished: z.array(Job).describe('Ended within the last day.'),
      messages: z.array(RecentMessage).describe('The last of each conversation that was active lately.'),
    }),
  },
  'GET /overview/devices': {
    summary: 'Devices and their sessions',
    query: z.object({
      workspace,
      q: z
        .string()
        .trim()
        .max(LIMITS.queryChars)
        .default('')
        .describe("Part of a session's title or a device's label."),
      limit: z.coerce.number<number>().int().min(1).max(LIMITS.pageItems).default(10).describe('Sessions per device.'),
      devices,
    }),
    answer: z.object({ devices: z.array(DeviceSessions), more: z.boolean().describe('Devices were left out.') }),
  },
} as const satisfies Record<string, Route>;
