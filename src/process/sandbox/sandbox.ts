import { randomUUID } from 'node:crypto';
import { type FileHandle, open } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import { isUnder } from '../../policy/paths.ts';
import type { Mend } from '../../protocol/lanes.ts';
import { type Child, type Command, spawnChild } from '../spawn.ts';
import { findProgram, inBubblewrap } from './bubblewrap.ts';
import { findProblem } from './check.ts';
import { protectedInCommits } from './committed.ts';
import type { Confinement, Gate } from './confinement.ts';
import { Doors } from './doors.ts';
import type { Launch } from './launch.ts';
import { hasLeftovers } from './leftovers.ts';
import { type Mounts, mountsOf, resolveInside } from './mounts.ts';
import { homeIn, realOf } from './paths.ts';
import { addressOf, isLoopback } from './proxy.ts';
import { planView, type View } from './view.ts';

export type { Confinement, Gate };

export interface Sandbox {
  /** Once. All is cleaned up when the child has gone. */
  spawn(command: Command): Promise<Child>;
  /** What file tools may use beside the folder. Never the harness's login or /proc. */
  readonly readable: string[];
  readonly writable: string[];
  /** Where a path leads as seen from inside. One in the private /tmp is given by its name in `writable`. */
  realPath(path: string): string;
  /** Quick. A protected file's mount no longer holds, or a protected name has appeared: start a new process. */
  stale(): boolean;
  /**
   * Call it before a turn's first command or write; more calls do nothing. From then until `sweep`, a new
   * protected file is taken for the agent's and moved out.
   */
  arm(): void;
  /** Ends a turn that ran a command or wrote. Resolves with notices for the person. Never rejects. */
  sweep(): Promise<string[]>;
  /** A command is still running in the background. */
  hasLeftovers(): Promise<boolean>;
}

/** Starts a sandbox. Null if that works, else the cause and the command that mends it. Never rejects. */
export function checkSandbox(env: NodeJS.ProcessEnv): Promise<Mend | null> {
  return findProblem(env);
}

/** Holds nothing open until `spawn`. */
export async function openSandbox(confinement: Confinement, gate: Gate, env: NodeJS.ProcessEnv): Promise<Sandbox> {
  const [planned, guard] = await planView(confinement, env);
  const linux = process.platform === 'linux';
  const id = randomUUID();
  let mounts: Mounts = linux ? mountsOf(planned, homeIn(env)) : new Map([['/', { kind: 'read', source: '/' }]]);
  let used = false;
  let armedAt: number | undefined;
  let running: Child | undefined;

  async function spawn(command: Command): Promise<Child> {
    if (used) throw new Error('A sandbox runs one process.');
    used = true;
    const launch = launchOf(command, planned, confinement, gate, env);
    let own: FileHandle | undefined;
    const cleanUp = async () => {
      running = undefined;
      launch.doors.close();
      await Promise.all([own?.close(), guard.close()]);
    };
    try {
      let wrapped: Command;
      if (linux) {
        own = await open(planned.own);
        mounts = mountsOf(launch.view, homeIn(env));
        wrapped = await inBubblewrap(launch, mounts, `/proc/self/fd/${own.fd}`);
      } else wrapped = await (await import('./seatbelt.ts')).inSeatbelt(launch);
      const child = await spawnChild({ ...wrapped, env: { ...wrapped.env, GANGWAY_SANDBOX: id } });
      running = child;
      const exited = child.exited.finally(cleanUp);
      return { ...child, exited, kill: () => child.kill().finally(() => exited) };
    } catch (error) {
      await cleanUp();
      throw error;
    }
  }

  const reals = (paths: string[]) => [...new Set(paths.flatMap((path) => realOf(path) ?? []))];
  const tools = reals(planned.tools).filter((path, _, all) => !all.some((top) => top !== path && isUnder(top, path)));
  return {
    spawn,
    readable: [...tools, planned.caches, planned.state],
    writable: [planned.temp],
    realPath: (path) => resolveInside(mounts, isAbsolute(path) ? path : `${planned.folder}/${path}`),
    stale: () => guard.stale(),
    arm() {
      armedAt ??= Date.now();
      guard.arm();
    },
    async sweep() {
      const since = armedAt ?? Date.now();
      armedAt = undefined;
      // In this order: git reads the repository's config, which the sweep has just made harmless.
      const moved = await guard.sweep();
      const tools = { ...env, PATH: planned.searchPath.join(':') };
      return planned.repository ? [...moved, ...(await protectedInCommits(planned.repository, since, tools))] : moved;
    },
    hasLeftovers: async () => running !== undefined && hasLeftovers(running.pid, `GANGWAY_SANDBOX=${id}`),
  };
}

function launchOf(command: Command, view: View, confinement: Confinement, gate: Gate, env: NodeJS.ProcessEnv): Launch {
  const { providers = [], programs = [], login } = command.needs ?? {};
  const addresses = providers.flatMap(addressOf);
  const local = addresses.filter(({ host }) => isLoopback(host)).map(({ port }) => port);
  const ports = [...new Set([...confinement.ports, ...local])];
  const logins = [...Object.values(login?.files ?? {}), ...(login?.folder ? [login.folder.path] : [])];
  const program = isAbsolute(command.file) ? [command.file] : [];
  const shell = /\/(bash|zsh)$/.test(command.env.SHELL ?? '') ? command.env.SHELL : undefined;
  return {
    ...{ command, env, gate, ports, sockets: confinement.sockets, doors: new Doors() },
    shell: shell ?? findProgram('bash', view.searchPath) ?? '/bin/sh',
    open: [...addresses, ...ports.flatMap((port) => ['localhost', '127.0.0.1'].map((host) => ({ host, port })))],
    view: {
      ...view,
      tools: [...view.tools, ...program, ...programs],
      readable: [...view.readable, ...confinement.sockets],
      hidden: [...view.hidden, ...logins.flatMap((path) => realOf(path) ?? [])],
    },
  };
}
