import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { WebSocket } from 'ws';
import { digest, isToken } from '../../home/tokens.ts';
import { API_ROOT } from '../../protocol/client.ts';
import { Failure } from '../../protocol/failure.ts';
import { keepAlive } from '../../protocol/heartbeat.ts';
import { DeviceFrame, PAIRING_HEADER, PROTOCOL_HEADER, PROTOCOL_VERSION } from '../../protocol/link.ts';
import { prepared } from '../db/prepared.ts';
import type { Row } from '../db/tables.ts';
import { transact } from '../db/transact.ts';
import { bearerOf } from '../http/authenticate.ts';
import type { Hub } from '../hub.ts';
import { DeviceLink } from './device-link.ts';
import { arrive, leave, report } from './presence.ts';
import { redeem } from './register.ts';

export function serveLink(app: FastifyInstance, hub: Hub): void {
  app.decorateRequest('device');
  app.get(
    `${API_ROOT}/link`,
    { websocket: true, onRequest: async (request) => request.setDecorator('device', await admit(hub, request)) },
    (socket, request) => hold(hub, socket, request.getDecorator('device')),
  );
}

const deviceByHash = prepared((db, { hash }: { hash: string }) =>
  db.selectFrom('devices').selectAll().where('tokenHash', '=', hash),
);

async function admit(hub: Hub, request: FastifyRequest): Promise<Row<'devices'>> {
  const token = bearerOf(request) ?? '';
  const code = request.headers[PAIRING_HEADER];
  const device =
    (await deviceByHash(hub.db, { hash: digest(token) }))[0] ??
    (code && isToken('device', token) ? await transact(hub, (tx) => redeem(tx, String(code), token)) : undefined);
  if (!device) {
    throw new Failure(
      'unauthenticated',
      'The hub does not know this device: it was removed or paired anew, or its pairing string had been used or had expired. Run `gangway pair` with a new one.',
    );
  }
  if (device.deactivatedAt)
    throw new Failure('deactivated', 'The hub has deactivated this device. Reactivate it under Settings > Devices.');
  const version = Number(request.headers[PROTOCOL_HEADER]);
  if (version !== PROTOCOL_VERSION) {
    const older = version > PROTOCOL_VERSION ? 'the hub' : 'this device';
    throw new Failure(
      'wrong_protocol',
      `The hub speaks protocol ${PROTOCOL_VERSION} and this device ${version}. Update Gangway on ${older}.`,
    );
  }
  return device;
}

/** Handles a connection's frames one after another, in the order they came. */
function hold(hub: Hub, socket: WebSocket, device: Row<'devices'>): void {
  let link: DeviceLink | undefined;
  let queue = Promise.resolve();
  const enqueue = (work: () => Promise<void>): Promise<void> => {
    queue = queue.then(work).catch((err) => {
      hub.log.error({ err, device: device.id }, 'dropped a link');
      socket.terminate();
    });
    return queue;
  };
  const closed = new Promise<void>((resolve) => {
    socket.on('close', () => resolve(enqueue(async () => link && leave(hub, link))));
  });

  function passOn(frame: Buffer): void {
    try {
      link?.channels.receive(frame);
    } catch {
      socket.terminate();
    }
  }

  keepAlive(socket);
  socket.on('message', (data, binary) => {
    // A terminal's bytes wait for no commit, and no event waits for them.
    if (binary) return passOn(data as Buffer);
    void enqueue(async () => {
      const frame = DeviceFrame.parse(JSON.parse(String(data)));
      if (!link) {
        if (frame.type !== 'state') throw new Error(`The first frame was ${frame.type}, not state.`);
        link = new DeviceLink(socket, device, frame.state, closed);
        return arrive(hub, link);
      }
      switch (frame.type) {
        case 'state':
          return report(hub, link, frame.state);
        case 'relayed':
          return link.relayed(frame);
        case 'history':
          return void hub.bus.emit(`person:${device.owner}`, { what: 'history' });
        case 'events': {
          const intake = hub.intakes.get(frame.turn);
          if (intake?.turn.device === device.id && intake.turn.epoch === frame.epoch) intake.receive(frame.events);
          else link.send({ type: 'release', turn: frame.turn });
        }
      }
    });
  });
}
