import type { Scene } from '../../test/access/scene.ts';
import type { Filler } from './filler.ts';
import type { Team } from './seed-team.ts';

const USAGE = JSON.stringify({ inputTokens: 9_000, cachedTokens: 5_000, outputTokens: 400, costUsd: 0.05 });

/** 50,000 conversations, of which 5,000 are tasks and 5,000 jobs; 300,000 messages; 200,000 audit entries. */
export function seedTalk(fill: Filler, { ids, people: cast }: Scene, { people, agents, rooms }: Team): void {
  const { add, any, random, zipf } = fill;
  const { workspace } = ids;

  /** Adds questions and their replies after a position, and gives the last turn. */
  function exchange(room: string, conversation: string, after: number, count: number, at: number, task?: string) {
    const [{ agent, device }, requester] = [zipf(agents), zipf(people)];
    let turn = '';
    for (let position = after + 2; position <= after + 2 * count; position += 2) {
      const [message, text, prompt] = [fill.id('msg', at), fill.message(), position - 1];
      const said = { conversation, createdAt: at, attachments: '[]' };
      turn = fill.id('trn', at);
      const question = { id: fill.id('msg', at), position: prompt, text: fill.message() };
      add('messages', { ...said, ...question, person: requester, agent: null, turn: null });
      add('messages', { ...said, id: message, position, text, person: null, agent, turn });
      add('turns', {
        ...{ id: turn, room, conversation, agent, requester, device, prompt, message, position, task: task ?? null },
        ...{ status: random() < 0.05 ? 'failed' : 'done', tokenHash: null, usage: USAGE, parked: 0 },
        ...{ createdAt: at, startedAt: at, endedAt: at + 9_000 },
      });
      add('replies', { turn, parts: JSON.stringify([{ type: 'text', text }]) });
      const entry = { workspace, at, by: requester, agent, turn, subject: text.slice(0, 80) };
      add('audit', { ...entry, id: fill.id('aud', at), action: 'turn', outcome: 'asked' });
      if (random() < 0.35) add('audit', { ...entry, id: fill.id('aud', at), action: 'approval', outcome: 'allowed' });
      if (random() < 0.05) add('inbox', { id: fill.id('inb', at), turn, state: 'allowed', closedAt: at });
    }
    return { turn, agent, device, requester };
  }

  let previous = { conversation: ids.conversation, turn: ids.turn };
  fill.overAYear(50_000, 'cnv', (conversation, at, index) => {
    const [room, count, title] = [zipf(rooms), 1 + Math.floor(random() ** 8 * 20), fill.title()];
    const task = index % 10 === 3 ? fill.id('tsk', at) : undefined;
    const job = index % 10 === 6 ? fill.id('job', at) : null;
    const { turn, agent, device, requester } = exchange(room, conversation, 0, count, at, task);
    const archivedAt = random() < 0.1 ? at : null;
    add('conversations', {
      id: conversation,
      room,
      title,
      agent,
      lastPosition: 2 * count,
      updatedAt: at,
      archivedAt,
      job,
    });
    const common = { room, conversation, agent, createdAt: at };
    if (job) add('jobs', { ...common, id: job, title, origin: previous.conversation, parentTurn: previous.turn });
    if (task) {
      const state = random() < 0.9 ? 'closed' : any(['review', 'failed'] as const);
      const outcome = state === 'closed' ? 'merged' : null;
      add('tasks', { ...common, id: task, requester, turn, state, outcome, updatedAt: at });
      add('attempts', { task, device });
    }
    // The author reads little, and nobody has read the last day.
    const behind = index > 49_850 ? people : random() < 0.5 ? [cast.author.id] : [];
    for (const person of room === ids.room || rooms.indexOf(room) % 3 !== 2 ? behind : []) {
      const unread = { conversation, person, room, mention: Number(random() < 0.01) };
      add('unread', { ...unread, position: 2 * count - 1, turn: null });
      add('unread', { ...unread, position: 2 * count, turn });
    }
    previous = { conversation, turn };
  });

  exchange(ids.room, ids.conversation, 10, 2_500, Date.now());
  fill.run('update conversations set "lastPosition" = 5010 where id = ?', ids.conversation);
  // Indexing all would take longer than the rest together, and the `search` case has a million messages.
  fill.run(
    'delete from "searchQueue" where seq % 20 > 0 and id not in (select id from messages where text like ?)',
    '%findable%',
  );
}
