import { EventEmitter } from 'node:events';
import { LIMITS } from '../../protocol/limits.ts';
import type { DeviceLink } from '../devices/device-link.ts';
import type { Viewer } from '../terminals/channels.ts';
import type { Message, ViewerMessage } from './messages.ts';

type Tell = (message: Message, to: number) => void;

/** Stands for a viewer whose socket another replica holds. */
class RemoteViewer extends EventEmitter implements Viewer {
  /** The other replica keeps that count. */
  readonly bufferedAmount = 0;

  constructor(
    readonly replica: number,
    private readonly down: (kind: ViewerMessage['kind'], data?: Buffer) => void,
  ) {
    super();
  }

  send(data: Buffer, { binary }: { binary: boolean }): void {
    this.down(binary ? 'bytes' : 'text', data);
  }

  close(): void {
    this.down('close');
    this.emit('close');
  }

  terminate(): void {
    this.down('cut');
    this.emit('close');
  }
}

/** The viewers on other replicas of terminals whose devices are linked here. */
export class RemoteViewers {
  private readonly viewers = new Map<string, RemoteViewer>();

  constructor(private readonly tell: Tell) {}

  receive(link: DeviceLink | undefined, message: ViewerMessage, from: number): void {
    const { viewer: id, kind, data } = message;
    if (kind === 'open') this.open(link, message, from);
    else if (kind === 'close') this.viewers.get(id)?.emit('close');
    else this.viewers.get(id)?.emit('message', Buffer.from(data, 'base64'), kind === 'bytes');
  }

  private open(link: DeviceLink | undefined, message: ViewerMessage, from: number): void {
    const { viewer: id, data } = message;
    const viewer = new RemoteViewer(from, (kind, data) =>
      this.tell({ ...message, type: 'down', kind, data: data?.toString('base64') ?? '' }, from),
    );
    if (!link || link.viewers >= LIMITS.terminalViewers) {
      viewer.terminate();
      return;
    }
    this.viewers.set(id, viewer);
    viewer.once('close', () => this.viewers.delete(id));
    link.join(viewer, data);
  }

  forget(replica: number): void {
    for (const viewer of this.viewers.values()) if (viewer.replica === replica) viewer.emit('close');
  }
}
