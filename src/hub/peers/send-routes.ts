import { Failure } from '../../protocol/failure.ts';
import { agentCalled, devicesFor, findAgent } from '../agents/agents.ts';
import type { Db } from '../db/tables.ts';
import { findOwnDevice } from '../devices/devices.ts';
import type { Handlers } from '../http/handler.ts';
import { once } from '../http/once.ts';
import { findWorkspace, type PersonCaller } from '../people/access.ts';
import { nextHopOfPeer } from './hops.ts';
import { FROM_OWNER, type Letter, mailView, refuseFlood, sendToPeer, store } from './mail.ts';
import { announcePeer, findAddressee, findPeer, isConnected, type PeerRow, peerCalled } from './peers.ts';
import { addPeer } from './presence.ts';
import { askInThread, mailThread } from './threads.ts';

export const sendRoutes = {
  'POST /peers/:id/mail': (context) =>
    once(context, async (tx) => {
      const { hub, caller, body } = context;
      const { db } = tx;
      const { person } = caller;
      const peer = await findPeer(db, person, context.id);
      const letter: Letter = {
        ...{ fromKind: 'session', fromName: peer.name, fromPeer: peer.id, fromSubAgent: subAgentOf(peer, body.as) },
        text: body.text,
        hops: nextHopOfPeer(peer),
      };
      announcePeer(tx, peer);
      const agent = await agentMeant(db, caller, body);
      if (!agent) {
        const to = await findAddressee(db, person, body.to);
        const mail = await sendToPeer(tx, to, { ...letter, toSubAgent: subAgentOf(to, body.subAgent) });
        return { ...(await mailView(db, mail)), connected: isConnected(to) };
      }
      if (body.subAgent) throw new Failure('invalid_request', 'subAgent: is for mail to a session. Leave it out.');
      await refuseFlood(db, person, letter);
      const thread = await mailThread(tx, peer, agent);
      const asking = { peer, thread, agent, text: body.text, subAgent: letter.fromSubAgent ?? undefined };
      const turn = await askInThread(tx, caller, asking);
      const mail = await store(db, { ...letter, person, turn, toPeer: null, toName: `@${agent.name}`, state: 'asked' });
      return { ...(await mailView(db, mail)), connected: devicesFor(agent).some((id) => hub.links.has(id)) };
    }),

  'POST /mail': (context) =>
    once(context, async (tx) => {
      const { caller, body } = context;
      const to =
        typeof body.to === 'string'
          ? await findAddressee(tx.db, caller.person, body.to)
          : await peerAt(tx.db, caller, body.to);
      const mail = await sendToPeer(tx, to, {
        ...FROM_OWNER,
        text: body.text,
        toSubAgent: subAgentOf(to, body.subAgent),
      });
      return { ...(await mailView(tx.db, mail)), connected: isConnected(to) };
    }),
} satisfies Partial<Handlers>;

/** A session is no sub-agent of itself. */
export function subAgentOf({ session }: PeerRow, key: string | undefined): string | null {
  return key === undefined || key === session ? null : key;
}

async function agentMeant(db: Db, caller: PersonCaller, { to, workspace }: { to: string; workspace?: string }) {
  const handle = to.startsWith('@');
  if (!handle && (await peerCalled(db, caller.person, to))) return undefined;
  const { id } = await findWorkspace(db, caller, workspace);
  return handle ? findAgent(db, id, to) : agentCalled(db, id, to);
}

async function peerAt(db: Db, caller: PersonCaller, to: { device: string; session: string }): Promise<PeerRow> {
  const { person } = caller;
  const { session } = to;
  const { id: device } = await findOwnDevice(db, caller, to.device);
  const harness = session.slice(0, session.indexOf(':'));
  return (
    (await peerCalled(db, person, session, device)) ?? addPeer(db, { person, device, session, harness, folder: null })
  );
}
