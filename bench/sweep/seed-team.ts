import type { Scene } from '../../test/access/scene.ts';
import type { Filler } from './filler.ts';

export type Team = ReturnType<typeof seedTeam>;

/** 300 people, 500 devices, 200 agents and 300 rooms. The scene's own come first in each list, so they are the busiest. */
export function seedTeam(fill: Filler, { ids, people: cast }: Scene) {
  const { add, any, random, zipf } = fill;
  const { workspace } = ids;
  const people = [cast.author.id, cast.member.id, cast.admin.id, ids.leaver];
  fill.overAYear(300, 'per', (id, _, index) => {
    // Not earlier, since the first person owns the hub.
    const createdAt = Date.now();
    add('people', { id, name: `Person ${index}`, username: `person${index}`, createdAt });
    add('members', { workspace, person: id, role: 'member', createdAt });
    people.push(id);
  });
  const devices = [ids.device];
  fill.overAYear(500, 'dev', (id, at, index) => {
    const owner = index % 25 ? any(people.slice(4)) : cast.author.id;
    add('devices', { id, owner, label: `device${index}`, kind: 'paired', tokenHash: id, seenAt: at, createdAt: at });
    devices.push(id);
  });
  fill.run(`update devices set state = (select state from devices where id = ?) where "tokenHash" = id`, ids.device);
  const agents = [{ agent: ids.agent, device: ids.device }];
  fill.overAYear(200, 'agt', (id, createdAt, index) => {
    const device = any(devices.slice(1));
    add('agents', { id, name: `agent${index}`, device, createdAt });
    agents.push({ agent: id, device });
  });
  const rooms = [ids.general, ids.room];
  fill.overAYear(300, 'rom', (id, createdAt, index) => {
    const kind = index % 3 ? 'public' : 'private';
    const [name, archivedAt] = [`room${index}`, index % 20 === 19 ? createdAt : null];
    add('rooms', { id, workspace, kind, createdAt, archivedAt, ...(index % 3 ? { name } : { name: id, label: name }) });
    for (let left = kind === 'private' ? 2 + random() ** 3 * 100 : 0; left > 0; left--)
      add('roomMembers', { room: id, member: left < 1 ? zipf(agents).agent : zipf(people) });
    rooms.push(id);
  });
  for (const member of people.slice(4)) add('roomMembers', { room: ids.room, member });

  const today = Math.floor(Date.now() / 86_400_000);
  for (let day = today - 365; day < today; day++) {
    for (let spenders = 0; spenders < 50; spenders++) {
      const subjects = { person: zipf(people), ...zipf(agents) };
      for (const facet of ['person', 'agent', 'device'] as const)
        for (const whose of ['', subjects.person])
          add('spending', {
            ...{ workspace, whose, day, facet, subject: subjects[facet], turns: 8, unpricedTurns: 0 },
            ...{ inputTokens: 90_000, cachedTokens: 50_000, outputTokens: 4_000, costUsd: random() },
          });
    }
  }
  fill.overAYear(200, 'bud', (id, _, index) => add('budgets', { id, subject: agents[index + 1].agent }));
  return { people, devices, agents, rooms };
}
