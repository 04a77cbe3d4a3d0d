import { existsSync } from 'node:fs';
import { pack, unpack } from '../../protocol/channels.ts';
import { Failure, messageOf } from '../../protocol/failure.ts';
import type { Mend } from '../../protocol/lanes.ts';
import type { RelayInput, RelayResult } from '../../protocol/link.ts';
import { Attach, type Terminal, type TerminalFrame } from '../../protocol/terminals.ts';
import { loadPty, startOnPty } from '../../terminal/pty.ts';
import { Session } from '../../terminal/session.ts';
import { FORGET_MS, MAX_RUNNING, terminalEnvironment, usersShell } from '../../terminal/shells.ts';
import type { Device } from '../device.ts';
import { admit } from '../rights/ceiling.ts';
import { pathOutside } from '../rights/search-path.ts';
import { folderOf, recordOf } from '../tasks/record.ts';
import { Viewer } from './viewer.ts';

/** The shells that the device's owner has open through the hub. They outlive the link, and end with the device. */
export class Terminals {
  private readonly open = new Map<string, { session: Session; title: string; folder: string }>();
  private readonly viewers = new Map<number, Viewer>();
  private loaded: ReturnType<typeof loadPty>;

  constructor(private readonly device: Device) {
    device.settings.on('reloaded', () => this.problem && void this.close());
  }

  list(): RelayResult<'terminals'> {
    return { problem: this.problem, terminals: [...this.open.keys()].flatMap((id) => this.viewOf(id) ?? []) };
  }

  async start({ place, cols, rows }: RelayInput<'openTerminal'>): Promise<Terminal> {
    const { title, folder } = await this.find(place);
    const { problem } = this;
    const pty = !problem && this.pty;
    if (!pty)
      throw new Failure(
        'forbidden',
        `${problem?.message}${problem?.command ? ` Run \`${problem.command}\` there.` : ''}`,
      );
    if ([...this.open.values()].filter(({ session }) => !session.exit).length >= MAX_RUNNING) {
      throw new Failure('too_many', `${MAX_RUNNING} terminals are open on this device. Close one.`);
    }
    const { env, settings } = this.device;
    // A profile runs programs such as `id` as the shell opens.
    const variables = { ...terminalEnvironment(env), PATH: pathOutside([folder], env.PATH) };
    const launch = { file: usersShell(env), args: ['-l'], cwd: folder, env: variables };
    const session = await Session.start((output) => startOnPty(pty, launch, [cols, rows], output), settings.masked);
    const { id, startedAt } = session;
    this.open.set(id, { session, title, folder });
    void session.ended.then(() => setTimeout(() => this.open.delete(id), FORGET_MS).unref());
    return { id, title, folder, startedAt, running: true };
  }

  async end(id: string): Promise<void> {
    const session = this.open.get(id)?.session;
    this.open.delete(id);
    await session?.kill();
  }

  /** Never throws: a viewer is told what was wrong with its frame. */
  receive(frame: Buffer): void {
    const { kind, channel, payload } = unpack(frame);
    try {
      if (kind === 'open') this.attach(channel, Attach.parse(JSON.parse(String(payload))));
      else if (kind === 'close') this.detach(channel);
      else this.viewers.get(channel)?.receive(kind, payload);
    } catch (error) {
      const message =
        error instanceof Error && error.name === 'ZodError' ? 'That is no frame of a terminal.' : messageOf(error);
      this.device.link.sendBytes(
        pack('text', channel, JSON.stringify({ type: 'error', message } satisfies TerminalFrame)),
      );
      if (kind === 'open') this.device.link.sendBytes(pack('close', channel));
    }
  }

  /** Without a channel, all of them: the link is gone. */
  detach(channel?: number): void {
    for (const one of channel === undefined ? [...this.viewers.keys()] : [channel]) {
      this.viewers.get(one)?.close();
      this.viewers.delete(one);
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.open.keys()].map((id) => this.end(id)));
  }

  /** Not before terminals are on, since it is native code. */
  private get pty(): ReturnType<typeof loadPty> {
    this.loaded ??= loadPty();
    return this.loaded;
  }

  private get problem(): Mend | null {
    if (process.platform === 'win32') return { message: 'Terminals need macOS or Linux.', command: null };
    if (!this.device.settings.config.ceiling.terminals)
      return { message: 'Terminals are off on this device.', command: 'gangway allow --terminals' };
    return this.pty
      ? null
      : {
          message: 'This install of Gangway lacks node-pty. Install it again, with optional dependencies.',
          command: null,
        };
  }

  private attach(channel: number, { terminal, from }: { terminal: string; from: number }): void {
    const session = this.open.get(terminal)?.session;
    if (!session) throw new Failure('not_found', 'This terminal has been closed.');
    this.detach(channel);
    this.viewers.set(channel, new Viewer(this.device.link, channel, session, from));
  }

  private viewOf(id: string): Terminal | undefined {
    const { session, title = '', folder = '' } = this.open.get(id) ?? {};
    return session && { id, title, folder, running: !session.exit, startedAt: session.startedAt };
  }

  private async find(place: RelayInput<'openTerminal'>['place']): Promise<{ title: string; folder: string }> {
    const { device } = this;
    if ('task' in place) {
      const folder = folderOf(device.home, place);
      if (!existsSync(folder))
        throw new Failure('not_found', 'This task has no worktree on the device. A follow-up makes one again.');
      return { title: (await recordOf(device.home, place)).title, folder };
    }
    const agent = device.agents.find(({ id }) => id === place.agent);
    const folder = agent && admit(device, { ...agent, mcpServers: [] });
    if (!agent || !folder) throw new Failure('not_found', 'That agent has no folder on this device.');
    return { title: `@${agent.name}`, folder };
  }
}
