import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Host, Session } from '../../harness/driver.ts';
import { makePrivateFolder } from '../../home/paths.ts';
import { newId } from '../../home/tokens.ts';
import type { ToolCall } from '../../policy/tool-call.ts';
import { realPath } from '../../process/folders.ts';
import type { Sandbox } from '../../process/sandbox/sandbox.ts';
import { spawnChild } from '../../process/spawn.ts';
import { codeOf, Failure, messageOf } from '../../protocol/failure.ts';
import { factsOf } from '../../protocol/harnesses.ts';
import type { Device } from '../device.ts';
import { confine } from './confine.ts';
import type { FuelLine } from './fuel.ts';
import type { Launch } from './launch.ts';
import { noteOwnSession, type SavedSession } from './session-store.ts';
import { toolServersFor } from './tool-servers.ts';

const NO_TURN = 'No turn is running, so nothing can be done. End your reply now.';

/** What the current turn lends its process. */
export interface TurnHost extends Omit<Host, 'spawn'>, Pick<FuelLine, 'hub'> {
  /** Why the policy denies a call, if it does. Asks nobody, and records nothing. */
  forbids(call: ToolCall): string | undefined;
  callHubTool(name: string, input: unknown, signal: AbortSignal): Promise<string>;
}

/** A harness process with its session, sandbox and tools. It has rights only while a turn is bound to it. */
export interface HarnessProcess {
  readonly session: Session;
  readonly sandbox: Sandbox | undefined;
  /** `heard` is 0 until the session has had a prompt. */
  readonly saved: SavedSession;
  /** The harness that the seat had before, if this process could not go on with that session. */
  readonly formerly: string | undefined;
  readonly attachments: string;
  /** What its file tools may use beside the agent's folder. */
  readonly readable: string[];
  readonly writable: string[];
  /** What the current turn has been allowed that can change the folder. */
  readonly acted: Set<'shell' | 'write'>;
  /** Resolves when it has gone, and all that was kept for it. */
  readonly closed: Promise<void>;
  turn: TurnHost | undefined;
  /** Undefined when the harness runs elsewhere. */
  pid(): number | undefined;
  /** Where a path leads for the harness. */
  realPath(path: string): string;
  stale(): boolean;
  close(): Promise<void>;
}

/** Starts a process on the saved session, or on a new one if there is none or the harness has lost it. */
export async function openProcess(
  device: Device,
  launch: Launch,
  saved: SavedSession | undefined,
): Promise<HarnessProcess> {
  const { driver, spec } = launch;
  const resumed = saved?.harness === driver.id && driver.capabilities.resume ? saved : undefined;
  if (saved?.forked && !resumed) {
    const { label } = factsOf(saved.harness);
    throw new Failure(
      'fork_lost',
      `This conversation carries on a ${label} session, which ${factsOf(driver.id).label} cannot read. Ask again when the agent runs ${label}, or start a new conversation.`,
    );
  }
  const name = resumed?.folder ?? newId('ses');
  const folder = realPath(join(device.home.sessions, name));
  const attachments = makePrivateFolder(join(folder, 'attachments'));
  const own = realPath(await mkdtemp(join(device.home.scratch, 'p')));
  const scratch = makePrivateFolder(join(own, 'in'));

  let opened: HarnessProcess | undefined;
  const permit: Host['permit'] = async (call, signal) =>
    opened?.turn?.permit(call, signal) ?? { allow: false, message: NO_TURN };
  const servers = await toolServersFor(device, launch, { inside: scratch, outside: join(own, 'out') }, () => {
    if (!opened?.turn) throw new Failure('no_turn', NO_TURN);
    return opened.turn;
  });
  const access = await device.endpoint.grant(servers, { providers: launch.fuel, hub: () => opened?.turn?.hub() });

  async function cleanUp(): Promise<void> {
    access.revoke();
    await Promise.allSettled([...servers.values()].map((server) => server.close?.()));
    const unused = !resumed && !opened?.saved.heard;
    await Promise.allSettled(
      [own, ...(unused ? [folder] : [])].map((path) => rm(path, { recursive: true, force: true })),
    );
  }

  try {
    const around = {
      scratch,
      attachments,
      state: makePrivateFolder(join(folder, 'state')),
      endpointPort: access.port,
      permit,
    };
    const sandbox = spec.sandboxed ? await confine(device, { ...launch, folder: spec.cwd }, around) : undefined;
    let pid: number | undefined;
    const session = await driver.open(
      { ...spec, scratch, state: around.state, mcpServers: access.servers, fuel: access.fuel, resume: resumed?.id },
      {
        async spawn(given) {
          // So that `gangway mcp`, which acts as the owner, refuses to serve an agent.
          const command = { ...given, env: { ...given.env, GANGWAY_TURN: '1' } };
          const child = await (sandbox ? sandbox.spawn(command) : spawnChild(command));
          pid = child.pid;
          return child;
        },
        permit,
        ask: async (question, signal) => opened?.turn?.ask(question, signal),
      },
    );
    if (!sandbox && !resumed)
      await noteOwnSession(device.home, session.id).catch((err) => device.log.error({ err }, 'session not noted'));
    const closed = session.closed.then(cleanUp);
    opened = {
      session,
      sandbox,
      saved: {
        heard: 0,
        memory: '',
        standing: saved?.standing ?? [],
        ...resumed,
        harness: driver.id,
        id: session.id,
        folder: name,
        cwd: spec.cwd,
      },
      pid: () => pid,
      formerly: resumed ? undefined : saved?.harness,
      attachments,
      readable: [attachments, ...(sandbox?.readable ?? [])],
      writable: sandbox?.writable ?? [],
      acted: new Set(),
      closed,
      turn: undefined,
      realPath: (path) => (sandbox ? sandbox.realPath(path) : realPath(path)),
      stale: () => session.stale() || (sandbox?.stale() ?? false),
      close: () => session.close().then(() => closed),
    };
    return opened;
  } catch (error) {
    await cleanUp();
    if (!resumed || codeOf(error) !== 'session_lost') throw error;
    if (resumed.forked) {
      throw new Failure(
        'fork_lost',
        `The copy of the session that this conversation carries on cannot be resumed. Continue the original again, or start a new conversation. ${messageOf(error)}`,
      );
    }
    return openProcess(device, launch, undefined);
  }
}
