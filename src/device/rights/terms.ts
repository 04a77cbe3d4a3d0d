import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Driver, Rights } from '../../harness/driver.ts';
import { rightsOf } from '../../policy/grants.ts';
import type { Policy } from '../../policy/policy.ts';
import { expandHome, realPath } from '../../process/folders.ts';
import type { Grant, Placement } from '../../protocol/agent.ts';
import type { Run } from '../../protocol/link.ts';
import { configFor } from '../config/config.ts';
import type { Device } from '../device.ts';
import type { Reach } from '../warm/confine.ts';
import { admit } from './ceiling.ts';

/** What the ceiling, the mode and the grants come to for one turn. */
export interface Terms {
  /** Without what is known only as a call is made: the process's own folders, and the repository's default branch. */
  policy: Omit<Policy, 'home' | 'gangwayHome'>;
  grants: Grant[];
  write: boolean;
  commit: boolean;
  sockets: string[];
  /** The folder of the harness's own notes, if the owner has switched them on. It is among the writable ones. */
  memory: string | undefined;
  /** In a task: the repository's objects, which the worktree borrows. They are among the readable ones. */
  lender?: string;
}

/** Where a task's turn works, in place of the agent's folder. */
export interface Worksite {
  folder: string;
  lender: string;
  /** The task's checks that the `verify` grant covers. */
  verify: string[];
  /** Throws once the ceiling no longer allows the repository. */
  admit(): unknown;
  about?: { branch: string; base: string };
}

/** Throws a Failure, with the mend, when the turn may not start. */
export function termsFor(
  device: Device,
  agent: Placement,
  request?: Pick<Run, 'requester' | 'grants'> & { worksite?: Worksite },
  driver?: Driver,
): Terms {
  const site = request?.worksite;
  site?.admit();
  const folder = admit(device, agent, request?.requester, site?.folder);
  const { config } = device.settings;
  const { ceiling } = config;
  const own = configFor(config, agent);
  const sandboxed = own.sandbox && !device.sandbox.problem && driver?.capabilities.sandbox !== false;
  const real = (paths: string[]): string[] => paths.map((path) => realPath(expandHome(path)));
  const memory =
    folder && own.claudeCode.autoMemory ? join(realPath(device.home.agents), agent.id, 'memory') : undefined;
  const policy = {
    mode: agent.mode,
    highest: ceiling.mode,
    tools: agent.tools,
    grants: { agent: agent.grants, turn: request?.grants ?? null },
    verify: [...new Set([...agent.verify, ...(site?.verify ?? [])])],
    servers: agent.mode === 'assistant' ? [] : agent.mcpServers.map(({ name }) => name),
    folder,
    readable: folder ? [...real(ceiling.read), ...(site ? [site.lender] : [])] : [],
    writable: folder ? [...real(ceiling.write), ...(memory ? [memory] : [])] : [],
    sandboxed,
    // An owner who gave up the prompts but not the sandbox was counting on the sandbox.
    prompts: own.prompts || (own.sandbox && !sandboxed),
    hosts: ceiling.hosts,
    ports: ceiling.ports,
    lifted: ceiling.lift,
    protectedBranches: ceiling.protectedBranches,
  };
  return { policy, ...rightsOf(policy), memory, lender: site?.lender, sockets: folder ? real(ceiling.sockets) : [] };
}

export function homesOf(device: Device): Pick<Policy, 'home' | 'gangwayHome'> {
  return { home: realPath(device.env.HOME ?? homedir()), gangwayHome: realPath(device.home.root) };
}

/** Whether a process that was started under `before` has something that `after` takes away. */
export function narrows(before: Terms, after: Terms): boolean {
  const reach = ({ policy, write, commit, sockets }: Terms): unknown[] => [
    ...[policy.folder, !policy.sandboxed && 'everything', write && 'write', commit && 'commit'].filter(Boolean),
    ...policy.readable,
    ...policy.writable.map((path) => `write ${path}`),
    ...policy.ports,
    ...sockets,
  ];
  const kept = new Set(reach(after));
  return reach(before).some((item) => !kept.has(item));
}

/** The terms as a driver is told them. */
export function rightsFor({ policy, grants }: Terms): Rights {
  const { mode, tools, verify, sandboxed, prompts } = policy;
  const listed = mode === 'custom' ? tools.filter((tool) => !tool.startsWith('mcp__')) : [];
  return {
    localTools: mode === 'coding' ? 'all' : listed.length > 0 ? listed : 'none',
    grants,
    verify,
    sandboxed,
    prompts,
  };
}

/** For the device's own git in a worktree between turns: that folder, and nothing else. */
export async function closedTerms(device: Device, folder: string, lender: string): Promise<Reach['terms']> {
  await device.sandbox.known();
  const policy = { folder, readable: [lender], writable: [], ports: [], sandboxed: !device.sandbox.problem };
  return { policy, grants: [], write: true, commit: true, sockets: [] };
}
