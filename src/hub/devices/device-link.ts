import type { WebSocket } from 'ws';
import type { DeviceState, HubFrame } from '../../protocol/link.ts';
import type { Row } from '../db/tables.ts';
import type { Hub } from '../hub.ts';
import { Channels, type Viewer } from '../terminals/channels.ts';
import { Link } from './link.ts';

/** The hub's end of one connection from a device. */
export class DeviceLink extends Link {
  readonly channels: Channels;

  constructor(
    private readonly socket: WebSocket,
    device: Row<'devices'>,
    state: DeviceState,
    /** Resolves once the hub has finished with the connection. */
    readonly closed: Promise<void>,
  ) {
    super(device, state);
    this.channels = new Channels(socket);
    socket.on('close', () => this.giveUpAll());
  }

  get viewers(): number {
    return this.channels.size;
  }

  send(frame: HubFrame): void {
    this.socket.send(JSON.stringify(frame));
  }

  drop(): void {
    this.socket.terminate();
  }

  join(viewer: Viewer, opening: string): void {
    this.channels.join(viewer, opening);
  }
}

/** The device's link, if it is this process that holds it. */
export function heldLink(hub: Hub, device: string): DeviceLink | undefined {
  const link = hub.links.get(device);
  return link instanceof DeviceLink ? link : undefined;
}

export function heldLinks(hub: Hub): DeviceLink[] {
  return [...hub.links.values()].filter((link) => link instanceof DeviceLink);
}
