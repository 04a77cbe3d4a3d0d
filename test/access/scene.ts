import { newId } from '../../src/home/tokens.ts';
import { putFile } from '../kit/files.ts';
import { startTestHub } from '../kit/hub.ts';
import { addPerson, codeIn } from '../kit/people.ts';
import { HEAD } from '../kit/simulated-device.ts';
import { apiClient } from '../kit/stack-api.ts';

/** In all that belongs to the private room, and in all that belongs to the workspace. */
export const ROOM_MARK = 'roommark';
export const WORKSPACE_MARK = 'spacemark';

export type Scene = Awaited<ReturnType<typeof setScene>>;

/** One of everything, made by `author`: a plain member, with a device, an agent and a private room. */
export async function setScene() {
  const hub = await startTestHub();
  const [{ id: workspace }] = (await hub.call('GET /me', {})).workspaces;
  const elsewhere = await hub.call('POST /workspaces', { body: { name: 'Elsewhere' } });
  const [author, member, bystander, leaver] = await Promise.all(
    ['Author', 'Member', 'Bystander', 'Leaver'].map((name) => addPerson(hub, name)),
  );
  const [admin, outsider] = await Promise.all([
    addPerson(hub, 'Admin', 'admin'),
    addPerson(hub, 'Outsider', 'admin', elsewhere.id),
  ]);
  const { call } = author;
  const text = `${ROOM_MARK} findable`;

  const device = await hub.addDevice(WORKSPACE_MARK, 20, author);
  const agent = await call('POST /agents', {
    body: { name: 'ada', charter: WORKSPACE_MARK, mode: 'custom', tools: ['WebFetch'] },
  });
  const general = (await call('GET /rooms', {})).rooms[0].id;
  const { id: room } = await call('POST /rooms', { body: { name: ROOM_MARK, kind: 'private' } });
  for (const id of [member.id, agent.id])
    await call('POST /rooms/:id/members', { id: room, body: { member: id, confirm: true } });
  const headers = { authorization: `Bearer ${author.token}` };
  const attachment = await (
    await fetch(`${hub.url}/api/v1/attachments?name=a.txt`, { method: 'POST', headers, body: text })
  ).json();
  const posted = await call('POST /rooms/:id/messages', {
    id: room,
    body: { text: `@ada ${text}`, attachments: [attachment.id] },
  });
  const inside = await device.next('run');
  const item = newId('inb');
  const request = {
    kind: 'approval',
    tool: 'Bash',
    title: text,
    input: {},
    why: '',
    covers: '',
    requesterMayAnswer: false,
  } as const;
  device.emit(inside, 1, { type: 'text', text }, { type: 'ask', item, request, timeoutMs: 600_000 });
  await device.next('ack', ({ seq }) => seq === 2);
  const { job } = await apiClient(hub.url, inside.token).call('POST /tools/delegate', {
    body: { agent: 'ada', task: text, wait: false },
  });
  await device.next('run');

  // Its requester may read the private room, but not everyone in its own room may.
  await call('POST /rooms/:id/messages', { id: general, body: { text: `@ada ${WORKSPACE_MARK} findable` } });
  const inPublic = await device.next('run');

  const { task } = await call('POST /tasks', { body: { agent: 'ada', text, room } });
  const attempt = { branch: ROOM_MARK, base: 'main', head: HEAD, commits: 1, checks: [], verified: false };
  const working = await device.next('run');
  device.emit(working, 1, { type: 'attempt', ...attempt }, { type: 'end', status: 'done' });
  await device.next('ack', ({ turn, seq }) => turn === working.turn && seq === 2);

  const trigger = { name: ROOM_MARK, agent: 'ada', text, room };
  const budget = await hub.call('PUT /budgets', { body: { agent: 'ada', period: 'day', usd: 1_000 } });
  await hub.call('PUT /fuel/:id', { id: 'anthropic', body: { key: 'a-key-that-is-long-enough' } });
  const invitation = await hub.call('POST /invitations', { body: {} });
  const ids = {
    ...{ workspace, general, room, item, task, job: job ?? '', ...posted, turn: inside.turn, agent: agent.id },
    device: device.welcome.device.id,
    attachment: attachment.id as string,
    leaver: leaver.id,
    budget: budget.id,
    invitation: invitation.id,
    code: codeIn(invitation),
    token: (await call('POST /tokens', { body: {} })).id,
    session: (await call('GET /sessions', {})).sessions[0].id,
    file: (await putFile(author, `${WORKSPACE_MARK}.md`, 0, `${WORKSPACE_MARK} findable`)).id,
    decision: (await call('POST /decisions', { body: { room, title: text, text } })).id,
    schedule: (await call('POST /schedules', { body: { ...trigger, cron: '0 0 1 1 *', timeZone: 'UTC' } })).id,
    webhook: (await call('POST /webhooks', { body: trigger })).id,
  };
  const people = { outsider, bystander, admin, member, author };
  const tokens = {
    stranger: '',
    device: hub.pairing.token,
    turn: inPublic.token,
    inside: inside.token,
    ...(Object.fromEntries(Object.entries(people).map(([name, { token }]) => [name, token])) as Record<
      keyof typeof people,
      string
    >),
  };
  return { hub, ids, tokens, people, device };
}
