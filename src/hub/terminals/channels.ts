import type { WebSocket } from 'ws';
import { type Kind, pack, unpack } from '../../protocol/channels.ts';
import { LIMITS } from '../../protocol/limits.ts';

/** Both ends pace themselves well within this, so only one that does not is dropped. */
const MAX_UNSENT_BYTES = 4 * 2 ** 20;

/** As much of a WebSocket as a channel needs. */
export interface Viewer {
  readonly bufferedAmount: number;
  send(data: Buffer, options: { binary: boolean }): void;
  close(code?: number): void;
  terminate(): void;
  on(event: 'message', listener: (data: Buffer, binary: boolean) => void): unknown;
  on(event: 'close', listener: () => void): unknown;
}

/** The viewers' sockets that pass through one device's link. */
export class Channels {
  private readonly viewers = new Map<number, Viewer>();
  private last = 0;

  constructor(private readonly link: WebSocket) {
    link.on('close', () => {
      for (const viewer of this.viewers.values()) viewer.terminate();
    });
  }

  get size(): number {
    return this.viewers.size;
  }

  join(viewer: Viewer, opening: string): void {
    const channel = ++this.last;
    const send = (kind: Kind, payload?: Buffer | string): void => this.link.send(pack(kind, channel, payload));
    this.viewers.set(channel, viewer);
    send('open', opening);
    viewer.on('message', (data: Buffer, binary) => {
      if (data.length > LIMITS.terminalInputBytes || this.link.bufferedAmount > MAX_UNSENT_BYTES) viewer.close(1009);
      else send(binary ? 'bytes' : 'text', data);
    });
    viewer.on('close', () => {
      this.viewers.delete(channel);
      send('close');
    });
  }

  /** Throws on a malformed frame. */
  receive(frame: Buffer): void {
    const { kind, channel, payload } = unpack(frame);
    passDown(this.viewers.get(channel), kind, payload);
  }
}

export function passDown(viewer: Viewer | undefined, kind: Kind | undefined, payload: Buffer): void {
  if (kind === 'close') viewer?.close();
  else if ((viewer?.bufferedAmount ?? 0) > MAX_UNSENT_BYTES) viewer?.terminate();
  else viewer?.send(payload, { binary: kind === 'bytes' });
}
