import { randomUUID } from 'node:crypto';
import type { DeviceState, HubFrame } from '../../protocol/link.ts';
import type { Row } from '../db/tables.ts';
import { Link } from '../devices/link.ts';
import { passDown, type Viewer } from '../terminals/channels.ts';
import type { Message, ViewerMessage } from './messages.ts';

/** A device whose connection another replica holds. */
export class RemoteLink extends Link {
  private readonly joined = new Map<string, Viewer>();

  constructor(
    device: Row<'devices'>,
    state: DeviceState,
    readonly replica: number,
    private readonly tell: (message: Message, to?: number) => void,
  ) {
    super(device, state);
  }

  get viewers(): number {
    return this.joined.size;
  }

  /** What must not be lost is in the tables, so the holder is only told to look there. */
  send(frame: HubFrame): void {
    const device = this.device.id;
    if (frame.type === 'warm') this.tell({ type: 'frame', device, frame }, this.replica);
    else this.tell({ type: 'nudge', device, ...(frame.type === 'agents' && { agents: true }) });
  }

  /** Ends only what goes through this replica. The holder drops the connection when the device's row says so. */
  drop(): void {
    this.giveUpAll();
    for (const viewer of this.joined.values()) viewer.terminate();
  }

  join(socket: Viewer, opening: string): void {
    const viewer = randomUUID();
    const send = (kind: ViewerMessage['kind'], data = ''): void =>
      this.tell({ type: 'up', device: this.device.id, viewer, kind, data }, this.replica);
    this.joined.set(viewer, socket);
    send('open', opening);
    socket.on('message', (data, binary) => send(binary ? 'bytes' : 'text', data.toString('base64')));
    socket.on('close', () => {
      this.joined.delete(viewer);
      send('close');
    });
  }

  receive({ viewer, kind, data }: ViewerMessage): void {
    const socket = this.joined.get(viewer);
    if (kind === 'cut') socket?.terminate();
    else passDown(socket, kind, Buffer.from(data, 'base64'));
  }

  protected override sendRelay(frame: Extract<HubFrame, { type: 'relay' }>, ms: number): void {
    this.tell({ type: 'frame', device: this.device.id, frame, ms }, this.replica);
  }
}
