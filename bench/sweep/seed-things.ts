import type { Scene } from '../../test/access/scene.ts';
import type { Filler } from './filler.ts';
import type { Team } from './seed-team.ts';

/** 5,000 files and pieces of mail, and hundreds of decisions, schedules, webhooks, sessions and transfers. */
export function seedThings(fill: Filler, { ids, people: cast }: Scene, { people, agents, rooms, devices }: Team): void {
  const { add, random, zipf, word } = fill;
  fill.overAYear(5_000, 'fil', (id, at, index) => {
    const path = `${index % 4 ? `${word()}/` : ''}${index % 3 ? '' : `${word()}/`}${word()}-${index}.md`.toLowerCase();
    const [content, text] = [fill.id('cnt', at), fill.message()];
    const state = { path, key: path, content, person: zipf(people) };
    const version = 1 + Math.floor(random() ** 6 * 20);
    add('fileContents', { id: content, hash: content, size: Buffer.byteLength(text), text });
    add('files', { ...state, id, version, updatedAt: at, deletedAt: index % 15 ? null : at });
    for (let number = 1; number <= version; number++)
      add('fileVersions', { ...state, file: id, version: number, createdAt: at });
  });
  fill.overAYear(600, 'dec', (id, at, index) => {
    const [state, room] = [{ title: fill.title(), text: fill.message() }, index % 25 ? zipf(rooms) : null];
    const retiredAt = index % 4 ? null : at;
    add('decisions', { ...state, id, room, scope: room ? 'room' : 'workspace', updatedAt: at, retiredAt });
    add('decisionRevisions', { ...state, decision: id, createdAt: at });
  });
  fill.overAYear(600, 'trg', (id, at, index) => {
    const kind = index % 2 ? 'schedule' : 'webhook';
    const maker = index % 20 > 1 ? zipf(people.slice(1)) : cast.author.id;
    add('triggers', { id, kind, maker, room: zipf(rooms), agent: zipf(agents).agent, name: `${kind}${index}` });
    add(kind === 'schedule' ? 'schedules' : 'webhooks', { id });
    for (let left = 50; left > 0; left--) add('firings', { id: fill.id('fir', at), source: id, at });
  });
  const peers = fill.overAYear(400, 'ses', (id, at, index) => {
    const times = { leaseUntil: at, seenAt: at, usedAt: Date.now() };
    add('peers', { id, name: `session${index}`, session: `codex:s${index}`, instance: null, ...times });
    return id;
  });
  fill.overAYear(5_000, 'mal', (id, createdAt) =>
    add('mail', { id, createdAt, toPeer: zipf(peers), text: fill.message(), state: 'read' }),
  );
  fill.overAYear(500, 'trf', (id, at) => {
    const times = { createdAt: at, movedAt: at, endedAt: Date.now(), clearedAt: at };
    add('transfers', { id, source: ids.device, target: zipf(devices), state: 'done', ...times });
  });
}
