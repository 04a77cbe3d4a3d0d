import * as z from 'zod';
import { Choice, Mend, Provider } from './lanes.ts';
import { LIMITS } from './limits.ts';
import { McpServer } from './mcp.ts';

/** Ids name files on a device, so their alphabet is part of the protocol. */
export const Id = z.string().regex(/^[a-z]{3}_[0-9a-z]{8,40}$/, 'is not an id. Copy it from an earlier answer');

/** From the least to the most. */
export const Mode = z.enum(['assistant', 'custom', 'coding']);
export type Mode = z.infer<typeof Mode>;

export const Grant = z.enum(['read', 'write', 'verify', 'shell', 'network', 'commit', 'push', 'pr']);
export type Grant = z.infer<typeof Grant>;

export const Grants = z.array(Grant).max(Grant.options.length);

export const Effort = z.enum(['low', 'medium', 'high', 'xhigh', 'max']);
export type Effort = z.infer<typeof Effort>;

/** The name of an agent or a room. Letter case and a leading @ or # do not matter. */
export const Handle = z
  .string()
  .trim()
  .toLowerCase()
  .overwrite((name) => name.replace(/^[@#]/, ''))
  .regex(
    /^[a-z0-9]([a-z0-9_-]{0,38}[a-z0-9])?$/,
    'must be 1 to 40 letters, digits, - or _, with no - or _ at either end',
  );

/** What a person sets on an agent. */
export const AgentSettings = z.object({
  name: Handle,
  charter: z.string().max(LIMITS.charterChars).describe('Standing instructions, added to the system prompt.'),
  harnesses: z
    .array(Choice)
    .min(1)
    .max(8)
    .refine((choices) => new Set(choices.map(({ harness }) => harness)).size === choices.length, 'has a harness twice')
    .describe('In order of preference. A turn goes on in the next when one reaches its limit or loses its login.'),
  effort: Effort.nullable(),
  mode: Mode,
  tools: z
    .array(
      z
        .string()
        .trim()
        .regex(/^[\w.-]{1,200}$/, 'is not the name of a tool'),
    )
    .max(100)
    .describe("For `custom`: the harness's names, such as Read or Grep; mcp__SERVER; or mcp__SERVER__TOOL."),
  grants: Grants.nullable().describe('Narrows the mode. Null narrows nothing. Naming push or pr lets it go unasked.'),
  verify: z.array(z.string().trim().min(1).max(1_000)).max(20).describe('The commands that the `verify` grant allows.'),
  mcpServers: z
    .array(McpServer)
    .max(LIMITS.mcpServers)
    .refine((servers) => new Set(servers.map(({ name }) => name)).size === servers.length, 'has a name twice')
    .refine(
      (servers) => JSON.stringify(servers).length <= LIMITS.charterChars,
      `is over ${LIMITS.charterChars} characters`,
    ),
  cwd: z
    .string()
    .trim()
    .min(1)
    .max(4096)
    .regex(/^\P{Cc}*$/u, 'has a control character')
    .nullable()
    .describe("The agent's folder on its device: absolute, or starting with ~/."),
  ownerOnly: z.boolean().optional().describe("Whether only its device's owner may ask it."),
});
export type AgentSettings = z.infer<typeof AgentSettings>;

/** An agent as a device gets it, with each turn. */
export const AgentSpec = AgentSettings.extend({
  id: Id,
  workspace: z.string().describe("The workspace's name."),
  providers: z.array(Provider).describe('Those for which its workspace has a key.'),
});
export type AgentSpec = z.infer<typeof AgentSpec>;

/** An agent as a device knows it between turns. */
export const Placement = AgentSpec.omit({ charter: true });
export type Placement = z.infer<typeof Placement>;

/** What a device's owner allows, as the hub is told it. */
export const Ceiling = z.object({
  folders: z.array(z.string().max(4096)).max(500),
  mode: Mode,
  requesters: z.union([z.enum(['anyone', 'owner']), z.array(z.string().max(200)).max(500)]),
  requestersMayAnswer: z.boolean(),
  secrets: z.array(z.string().max(100)).max(500).describe('Names only.'),
});
export type Ceiling = z.infer<typeof Ceiling>;

/** Null when the sandbox works. */
export const SandboxProblem = Mend.nullable();

/** The hub refuses with it, and so does the device, which does not rely on the hub. */
export const onlyForOwner = (name: string): string =>
  `Only the owner of its device may ask @${name}. They can share it with \`gangway agent edit ${name} --no-owner-only\`.`;
