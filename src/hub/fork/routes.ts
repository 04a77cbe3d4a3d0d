import { newId } from '../../home/tokens.ts';
import { Failure } from '../../protocol/failure.ts';
import { CONTINUED_FROM } from '../../protocol/fork.ts';
import { factsOf } from '../../protocol/harnesses.ts';
import { sessionLink } from '../../protocol/history.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { findAgent } from '../agents/agents.ts';
import { transact } from '../db/transact.ts';
import { findOwnDevice } from '../devices/devices.ts';
import { linkOf } from '../devices/routes.ts';
import type { Handlers } from '../http/handler.ts';
import { findWorkspace, found } from '../people/access.ts';
import { findConversation, titleOf } from '../rooms/conversations.ts';
import { memberRoutes } from '../rooms/member-routes.ts';
import { addMessage } from '../rooms/post.ts';
import { enqueue } from '../turns/enqueue.ts';
import { folderName, planOf } from './plan.ts';

const COPY_MS = 120_000;

export const forkRoutes = {
  async 'GET /devices/:id/continue'({ hub, caller, id, query }) {
    const device = await findOwnDevice(hub.db, caller, id);
    return planOf(hub, device, (await findWorkspace(hub.db, caller, query.workspace)).id, query.session);
  },

  async 'POST /devices/:id/continue'(context) {
    const { hub, caller, id, body } = context;
    const { session } = body;
    const device = await findOwnDevice(hub.db, caller, id);
    const workspace = (await findWorkspace(hub.db, caller, body.workspace)).id;
    const { harness, folder, agents } = await planOf(hub, device, workspace, session);
    const { label } = factsOf(harness);
    const needed = `${label} in ${folder}, on ${device.label} alone`;
    const ref = body.agent ?? agents[0]?.id;
    if (!ref) throw new Failure('no_agent', `No agent runs ${needed}. Add one (--new-agent).`);
    const agent = await findAgent(hub.db, workspace, ref);
    if (!agents.some((fitting) => fitting.id === agent.id))
      throw new Failure('no_agent', `@${agent.name} does not run ${needed}. Name one that does, or add one.`);

    // The copy comes first, so that no conversation exists without it.
    const conversation = newId('cnv');
    await linkOf(hub, device).relay('fork', { session, agent: agent.id, conversation }, COPY_MS);
    const direct = { workspace, members: [agent.id], confirm: true };
    const opened = await memberRoutes['POST /direct-messages']({ ...context, body: direct });
    const room = found(opened.room ?? undefined, 'room', agent.name).id;
    const link = hub.url() + sessionLink(device.id, session);
    const text = body.text?.trim();

    return transact(hub, async (tx) => {
      const place = { workspace, room, conversation };
      const { person } = caller;
      // Not the session's own title, which is often its first message.
      const title = titleOf(text || `${label} in ${folderName(folder)}, continued`);
      await tx.db
        .insertInto('conversations')
        .values({ id: conversation, room, title, agent: agent.id, lastPosition: 0, updatedAt: Date.now() })
        .execute();
      await addMessage(tx, place, { person, text: `${CONTINUED_FROM}a ${label} session](${link}).` });
      const answer = { room, conversation, agent: { id: agent.id, name: agent.name } };
      if (!text) return { ...answer, turn: null };
      const { position } = await addMessage(tx, place, { person, text });
      return { ...answer, turn: await enqueue(tx, place, agent, { requester: person, prompt: position, text }) };
    });
  },

  async 'GET /conversations/:id/resume'({ hub, caller, id }) {
    await findConversation(hub.db, caller, id);
    const seats = await hub.db
      .selectFrom('turns')
      .innerJoin('devices', 'devices.id', 'turns.device')
      .innerJoin('agents', 'agents.id', 'turns.agent')
      .select(['turns.agent', 'agents.name', 'turns.device', 'devices.label'])
      .distinct()
      .where('turns.conversation', '=', id)
      .where('turns.startedAt', 'is not', null)
      .where('devices.owner', '=', caller.person)
      .where('devices.removedAt', 'is', null)
      .orderBy('agents.name')
      .orderBy('devices.label')
      .limit(LIMITS.pageItems)
      .execute();
    return {
      commands: seats.map(({ agent, name, device, label }) => ({
        agent: { id: agent, name },
        device: { id: device, label },
        command: `gangway history resume ${id}${seats.length > 1 ? ` --agent ${agent}` : ''}`,
      })),
    };
  },
} satisfies Partial<Handlers>;
