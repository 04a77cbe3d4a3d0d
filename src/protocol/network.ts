import * as z from 'zod';
import { LIMITS } from './limits.ts';
import type { Route } from './route.ts';
import { Device } from './views.ts';

const Checks = z.object({
  checks: z
    .array(
      z.object({
        name: z.string().max(100),
        ok: z.boolean(),
        detail: z.string().max(LIMITS.reasonChars),
        command: z.string().max(LIMITS.reasonChars).nullable(),
      }),
    )
    .max(20)
    .describe('The steps in order, as far as the first that bars the way.'),
});

export const NETWORK_RELAYS = {
  ping: { input: z.object({}), result: z.object({}) },
  /** It takes no target: a device tries the way to its own hub, and no other. */
  checkConnection: { input: z.strictObject({}), result: Checks },
} as const;

export const LinkedDevice = Device.extend({
  roundTripMs: z.number().nullable().describe('Measured for this call. Null if it is offline or did not answer.'),
  versionDiffers: z.boolean().describe("From the hub's."),
});
export type LinkedDevice = z.infer<typeof LinkedDevice>;

export const FoundHub = z.object({
  url: z.string().describe('What the announcement claims. Anyone on the network can make one.'),
  from: z.string().describe('The address that it came from.'),
});
export type FoundHub = z.infer<typeof FoundHub>;

export const Firewall = z.object({
  advice: z.string(),
  rules: z.array(z.object({ tool: z.string(), commands: z.array(z.string()) })),
});
export type Firewall = z.infer<typeof Firewall>;

export const Network = z.object({
  url: z.string(),
  version: z.string(),
  platform: z.string(),
  port: z.int(),
  loopback: z.boolean().describe('It listens on loopback only.'),
  discovery: z.boolean().describe('It uses mDNS, to announce itself and to look for other hubs.'),
  mayDiscover: z.boolean().describe('The caller may have it look.'),
  firewall: Firewall,
});
export type Network = z.infer<typeof Network>;

export const NETWORK_API = {
  'GET /network': { summary: 'Where the hub listens, and what its firewall must let in', answer: Network },
  'GET /network/devices': {
    summary: "A page of the workspace's devices, each with its round trip",
    query: z.object({ after: z.string().max(100).optional().describe('The `next` of the page before.') }),
    answer: z.object({ devices: z.array(LinkedDevice), next: z.string().nullable() }),
  },
  'POST /network/discovery': {
    summary: "Look for hubs on the hub's local network, as an admin",
    answer: z.object({ hubs: z.array(FoundHub) }),
  },
  'POST /devices/:id/connection-check': {
    summary: "Have one of the caller's devices check its way to this hub",
    answer: Checks,
  },
} as const satisfies Record<string, Route>;
