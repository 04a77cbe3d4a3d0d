import { setTimeout as delay } from 'node:timers/promises';
import { firstToken, gangwayConversation } from '../conversations.ts';
import type { Figure } from '../figure.ts';
import { seedLongSession, seedStores } from '../history-stores.ts';
import { interleave, median, percentile, residentMb, settle, timed } from '../sampling.ts';
import { language } from '../search-seed.ts';
import { AGENT, withStack } from '../with-stack.ts';

/** The share of the full size to run at. */
const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const [SESSIONS, BYTES, LONG_BYTES] = [5_000 * SCALE, 2e9 * SCALE, 500e6 * SCALE];
const BYTES_PER_MS = 50_000;
const PAUSE_MS = 300;
const IDLE_MS = 5_000;

export function measure(): Promise<Figure[]> {
  return withStack(async (stack) => {
    const home = stack.env.HOME ?? '';
    const bytes = seedStores(home, SESSIONS, BYTES);
    // This process has been busy for longer than the hub keeps a connection open.
    await delay(PAUSE_MS);
    const [{ id }] = (await stack.call('GET /devices', {})).devices;
    const list = () => stack.call('GET /devices/:id/sessions', { id, query: {} });
    const conversation = gangwayConversation(stack, AGENT);
    const followUp = () => delay(PAUSE_MS).then(() => firstToken(conversation));
    await firstToken(conversation);
    await settle(stack.processes);
    const { quiet } = await interleave(15, { quiet: followUp });
    await delay(IDLE_MS);
    const before = residentMb(stack.pid);

    const busy: number[] = [];
    const indexing = await timed(async () => {
      do busy.push(await list().then(followUp));
      while ((await list()).indexing);
    });
    await delay(IDLE_MS);
    const after = residentMb(stack.pid);
    const { sessions, problems } = await list();
    if (sessions.length < 50 || problems.length > 0) throw new Error(`The list is not whole. ${problems.join(' ')}`);
    const { listing } = await interleave(30, { listing: () => timed(list) });

    const { random, any, words, word, identifier, path, chinese } = language(1 + (Date.now() % 1e9));
    const search = (q: string) => stack.call('GET /search', { query: { q } });
    const ask = (query: () => string) => () => timed(() => search(query()));
    const searches = await interleave(50, {
      'a rare word': ask(() => any(words)),
      'a very common word': ask(() => any(words.slice(0, 20))),
      'several words': ask(() => `${word()} ${word()} ${word()}`),
      'a phrase': ask(() => `"${word()} ${word()}"`),
      'a prefix': ask(() => `${word().slice(0, 2 + random() * 6)}*`),
      'an identifier or a path': ask(() => any([identifier, path])()),
      Chinese: ask(chinese),
    });
    if ((await search('and')).results.filter(({ kind }) => kind === 'session').length < 20) {
      throw new Error('A very common word does not fill a page with sessions.');
    }

    const session = seedLongSession(home, LONG_BYTES);
    while (!(await list()).indexing) await delay(50);
    const opening = await timed(async () => {
      const { items } = await stack.call('GET /devices/:id/session', { id, query: { session } });
      if (items.length < 100) throw new Error('The long session does not fill a page.');
    });

    const among = `${SESSIONS.toLocaleString('en')} sessions (${Math.round(bytes / 1e6).toLocaleString('en')} MB)`;
    const ms = (name: string, value: number, atMost?: number): Figure => ({
      name,
      unit: 'ms',
      value,
      target: atMost ? { atMost } : undefined,
    });
    return [
      ms(`First indexing of ${among}`, indexing, Math.round(bytes / BYTES_PER_MS)),
      {
        ...ms('Follow-up during it, first token', median(busy)),
        reference: { name: 'before it', value: median(quiet) },
        target: { over: 5 },
      },
      {
        name: '`gangway up` after it, resident',
        unit: 'MB',
        value: after,
        reference: { name: 'before it', value: before },
        target: { over: 10 },
      },
      ms('Listing them, p95', percentile(listing, 0.95), 200),
      ms('Searching them, p95 of the whole mix', percentile(Object.values(searches).flat(), 0.95), 50),
      ...Object.entries(searches).map(([name, samples]) =>
        ms(`Searching them, ${name}, p95`, percentile(samples, 0.95)),
      ),
      ms(`Opening a session of ${LONG_BYTES / 1e6} MB while it is indexed`, opening, 300),
    ];
  });
}
