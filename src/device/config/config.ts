import { isAbsolute } from 'node:path';
import * as z from 'zod';
import { FORBIDDEN } from '../../policy/policy.ts';
import { expandHome } from '../../process/folders.ts';
import { Ceiling, Mode, type Placement } from '../../protocol/agent.ts';
import { isKnown } from '../../protocol/harnesses.ts';
import { Fuel, HarnessId } from '../../protocol/lanes.ts';
import { McpServer } from '../../protocol/mcp.ts';

const Folder = z
  .string()
  .trim()
  .refine((path) => isAbsolute(expandHome(path)), 'must be an absolute path, or start with ~/');

const Folders = z.array(Folder).max(500).default([]);

const Variables = z
  .array(
    z
      .string()
      .trim()
      .regex(/^[A-Za-z_]\w*$/, 'must be the name of a variable, without its value'),
  )
  .max(100)
  .default([]);

const AgentConfig = z.strictObject({
  cwd: Folder.optional().describe(
    'Its folder on this device, in place of the one set on the hub. It needs no allowing.',
  ),
  prepareHook: z
    .string()
    .trim()
    .min(1)
    .optional()
    .describe('A shell command that runs in its folder before each turn. If it fails, so does the turn.'),
  prepareTimeoutSeconds: z.number().positive().max(3_600).default(120),
  env: Variables.describe("More of the device's variables to pass on."),
  claudeCode: z.strictObject({ autoMemory: z.boolean().default(false) }).prefault({}),
  sandbox: z.boolean().default(true).describe('False runs it with no sandbox.'),
  prompts: z.boolean().default(true).describe('False allows what would ask. What is denied stays denied.'),
});
export type AgentConfig = z.infer<typeof AgentConfig>;

export const Config = z.strictObject({
  $schema: z.string().optional(),
  autoOpen: z
    .boolean()
    .default(true)
    .describe('Whether `gangway start`, on a terminal, opens the dashboard in a browser.'),
  dashboard: z.boolean().default(true),
  dashboardPort: z.int().min(0).max(65_535).default(7474),
  keepAwake: z.boolean().default(true).describe('Keeps the computer from idle sleep during a turn.'),
  slots: z.int().min(1).max(256).default(4).describe('How many turns run at once.'),
  lanesOnline: z.boolean().default(true).describe('Whether a lane is online, unless `lanes` says.'),
  fuel: Fuel.default('local').describe('Whose model account pays, unless `lanes` says.'),
  lanes: z
    .record(HarnessId, z.strictObject({ online: z.boolean().optional(), fuel: Fuel.optional() }))
    .default({})
    .describe('By harness.'),
  opencode: z
    .strictObject({
      serverUrl: z
        .url({ protocol: /^https?$/ })
        .optional()
        .describe('Your own `opencode serve`, in place of one that Gangway starts. No sandbox holds it.'),
    })
    .prefault({}),
  acp: z
    .record(
      HarnessId.refine((name) => !isKnown(name), 'is the name of a built-in harness'),
      z.strictObject({
        command: z.string().trim().min(1),
        args: z.array(z.string()).max(100).default([]),
        env: Variables.describe("The device's variables that it needs, such as its key."),
        providers: z.array(z.url()).max(20).default([]).describe('The URLs of its model provider.'),
        read: Folders.describe('What it must read to start, beside the program.'),
      }),
    )
    .default({})
    .describe('Further harnesses that speak the Agent Client Protocol, by a name of your choice.'),
  ceiling: z
    .strictObject({
      folders: Folders.describe('Where agents may work, subfolders included.'),
      mode: Mode.default('coding').describe('The highest mode.'),
      requesters: Ceiling.shape.requesters
        .default('anyone')
        .describe("Who may ask: anyone in the agent's workspace, the owner, or the owner and these people, by id."),
      read: Folders.describe('What the sandbox may also read.'),
      write: Folders.describe('What the sandbox may also change.'),
      hosts: z
        .array(
          z
            .string()
            .trim()
            .toLowerCase()
            .regex(
              /^(\*\.)?[a-z0-9_.-]+(:\d{1,5})?$/,
              'must be a host such as npm.example.com, *.example.com or example.com:8443',
            ),
        )
        .max(500)
        .default([])
        .describe('What the sandbox may also reach unasked.'),
      ports: z
        .array(z.int().min(1).max(65_535))
        .max(50)
        .default([])
        .describe("This computer's ports that the sandbox may reach."),
      sockets: Folders.describe('Unix sockets that the sandbox may reach.'),
      remotes: z
        .array(z.string().trim().min(1))
        .max(100)
        .default([])
        .describe('URLs that a task may have cloned; `*` matches any characters.'),
      terminals: z
        .boolean()
        .default(false)
        .describe('Whether you can open a shell here, with no sandbox, through the hub.'),
      history: z
        .boolean()
        .optional()
        .describe('Whether you can read, through the hub, the sessions that you ran by hand. On under `gangway up`.'),
      protectedBranches: z.array(z.string().trim().min(1)).max(100).default([]).describe('Beside the default branch.'),
      lift: z.array(z.enum(FORBIDDEN)).default([]).describe('Entries of the forbidden list that only ask.'),
      mcp: z.array(McpServer).max(500).default([]).describe('The MCP servers accepted with `gangway accept`.'),
    })
    .prefault({}),
  agents: z.record(z.string(), AgentConfig).default({}).describe('By id, name, @name or workspace/name.'),
  repositories: z
    .record(
      z.string().trim().min(1),
      z.strictObject({
        setup: z
          .array(z.string().trim().min(1))
          .max(20)
          .default([])
          .describe('Commands that run, in the sandbox, in each new worktree.'),
        copy: z
          .array(z.string().trim().min(1))
          .max(100)
          .default([])
          .describe('Ignored files to copy into it, such as .env.'),
      }),
    )
    .default({})
    .describe(
      "By folder, or by the URL of one that is cloned on demand. A folder here is open to every agent's tasks.",
    ),
  tasks: z
    .strictObject({
      rounds: z.int().min(0).max(10).default(2).describe('How often failed checks are handed back.'),
      commandMinutes: z.number().positive().max(240).default(15).describe('For each check and set-up command.'),
      keepDays: z.number().min(0).default(7).describe('How long an unused worktree is kept.'),
      keepGb: z.number().min(0).default(20).describe('How much they may take together.'),
      land: z.boolean().default(true).describe('Whether you can merge and push through the hub.'),
    })
    .prefault({}),
  transfers: z
    .strictObject({
      send: z
        .boolean()
        .optional()
        .describe(
          'Whether you can send files from the allowed folders, through the hub. By default, only if agents may read them.',
        ),
      receive: z.boolean().default(true).describe('Whether your other devices can send files here.'),
      folder: Folder.optional().describe('Where they land. Defaults to `received` in GANGWAY_HOME.'),
      maxGb: z.number().min(0).default(20).describe('How much the files in that folder may take together.'),
    })
    .prefault({}),
  warm: z
    .strictObject({
      max: z.int().min(0).max(64).default(4).describe('How many idle harness processes are kept.'),
      memoryMb: z.int().min(0).default(2048).describe('How much memory they may hold together.'),
      idleMinutes: z.number().positive().max(1440).default(10).describe('How long one is kept.'),
    })
    .prefault({}),
  inbox: z
    .strictObject({
      timeoutMinutes: z.number().positive().max(60).default(30).describe('How long a turn waits for an answer.'),
      requestersMayAnswer: z
        .boolean()
        .default(false)
        .describe('Whether a requester may approve calls of their own turn.'),
    })
    .prefault({}),
});
export type Config = z.infer<typeof Config>;

/** The device's own settings for an agent. Of several keys that name it, the most exact one counts. */
export function configFor({ agents }: Config, { id, name, workspace }: Placement): AgentConfig {
  const entries = new Map(
    Object.entries(agents).map(([key, value]) => [key.trim().toLowerCase().replace('/@', '/'), value]),
  );
  const keys = [id, `${workspace.toLowerCase()}/${name}`, `@${name}`, name];
  return keys.map((key) => entries.get(key)).find(Boolean) ?? AgentConfig.parse({});
}
