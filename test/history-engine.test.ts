import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { maskedHistory } from '../src/device/history/masked.ts';
import { type History, type HistoryOptions, openHistory } from '../src/history/history.ts';
import { readPage } from '../src/history/page.ts';
import { resumeCommand } from '../src/history/resume.ts';
import { endOfLines, type Line, linesBefore, linesFrom } from '../src/history/stores/lines.ts';
import { withLog } from '../src/history/stores/stores.ts';
import { isLogSpent } from '../src/history/stores/write-ahead-log.ts';
import { HistoryHarness, type HistoryItem, SessionPage } from '../src/protocol/history.ts';
import { encodeTerm, GAP, termWriter } from '../src/protocol/search-match.ts';
import { plainText, termsOf } from '../src/protocol/search-text.ts';
import { BY_HAND, runByHand } from './kit/hand-run.ts';
import { type Deed, LINES, seededId, seedFile, seedOpencode } from './kit/history-seed.ts';
import { startModel } from './kit/model.ts';

const AT = Date.UTC(2026, 0);
const limit = 50;
const user = (text: string): Deed => ({ role: 'user', text });
const told = (items: HistoryItem[]) =>
  items.map(
    (item) => `${item.type}: ${'text' in item ? item.text : 'title' in item ? item.title : item.output.trim()}`,
  );
const titles = async (history: History) => (await history.sessions({ limit })).sessions.map(({ title }) => title);
const found = async (history: History, q: string, more = {}) =>
  (await history.search({ q, limit, ...more })).hits.map(({ snippet }) => plainText(snippet));

function scratch() {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'gangway-history-')));
  const [home, cache] = [join(root, 'home'), join(root, 'cache')];
  fs.mkdirSync(home);
  const opened: History[] = [];
  onTestFinished(async () => {
    await Promise.all(opened.map((history) => history.close()));
    fs.rmSync(root, { recursive: true, force: true });
  });
  async function open(options: Partial<HistoryOptions> = {}): Promise<History> {
    const history = openHistory({ env: { HOME: home }, cache, own: async () => new Set(), warn() {}, ...options });
    opened.push(history);
    await history.caughtUp();
    return history;
  }
  return { root, home, cache, open };
}

function contentsOf(folder: string): string[] {
  return fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => {
    const path = join(folder, name);
    return fs.lstatSync(path).isFile()
      ? `${name} ${createHash('sha1').update(fs.readFileSync(path)).digest('hex')}`
      : name;
  });
}

test('shows what the real harnesses wrote, with their sub-agents, and changes none of it', async () => {
  const { root, home, open } = scratch();
  const cwd = join(root, "Ann's pier");
  fs.mkdirSync(cwd);
  fs.writeFileSync(join(cwd, 'AGENTS.md'), 'Mind the barnacles.');
  const env = { CLAUDE_CONFIG_DIR: join(home, 'claude') };
  const ids = await Promise.all(
    HistoryHarness.options.map(async (harness) => {
      const model = await startModel();
      onTestFinished(model.close);
      const { subject, delegate } = BY_HAND[harness];
      model.script('Mend', [
        subject.shell('echo $((6 * 707)); exit 3'),
        ...delegate('Count gulls'),
        { text: 'Mended.' },
      ]);
      model.script('Count gulls', [{ text: 'Seven terns.' }]);
      return runByHand(harness, { home, cwd, modelUrl: model.url, prompt: 'Mend', env });
    }),
  );
  fs.renameSync(join(home, '.codex'), join(root, 'codex'));
  fs.renameSync(join(home, '.local/share'), join(root, 'data'));
  fs.symlinkSync(join(root, 'codex'), join(root, 'link'));
  const stores = () => [env.CLAUDE_CONFIG_DIR, join(root, 'codex/sessions'), join(root, 'data')].map(contentsOf);
  const before = stores();
  const own = new Set<string>();
  const history = await open({
    env: { ...env, HOME: home, CODEX_HOME: join(root, 'link'), XDG_DATA_HOME: join(root, 'data') },
    own: async () => own,
  });

  expect(await history.sessions({ limit })).toMatchObject({ sessions: { length: 3 }, indexing: null, problems: [] });
  for (const [nth, harness] of HistoryHarness.options.entries()) {
    const page = SessionPage.parse(await history.page({ session: `${harness}:${ids[nth]}` }));
    expect(page.session).toMatchObject({ folder: cwd, children: 1, title: 'Mend' });
    expect(page.resume).toBe(resumeCommand(harness, ids[nth], cwd));
    expect(told(page.items).slice(0, 2)).toEqual(['user: Mend', 'call: echo $((6 * 707)); exit 3']);
    expect(page.items[2]).toMatchObject({ failed: true, output: expect.stringContaining('4242') });
    expect(told(page.items).filter((line) => /^(user|assistant)/.test(line))).toEqual([
      'user: Mend',
      'assistant: Mended.',
    ]);
    const child = page.family[1].key;
    expect(page.items).toContainEqual(expect.objectContaining({ child }));
    expect(told((await history.page({ session: child })).items)).toEqual([
      'user: Count gulls',
      'assistant: Seven terns.',
    ]);
  }
  expect(await found(history, 'tern*')).toEqual(Array(3).fill('Seven terns.'));
  expect(await found(history, 'echo 707')).toHaveLength(3);
  for (const q of ['barnacles', '4242']) expect(await found(history, q)).toEqual([]);
  expect(stores()).toEqual(before);

  for (const id of ids) own.add(id);
  expect([await titles(history), await found(history, 'terns')]).toEqual([[], []]);
  await expect(history.page({ session: `codex:${ids[1]}` })).rejects.toMatchObject({ code: 'not_found' });
  expect(await titles(history)).toEqual([]);
});

test('follows stores that appear, grow, are rewritten and go', async () => {
  const { home, open } = scratch();
  let changes = 0;
  const history = await open({ changed: () => changes++ });
  const session = `claude-code:${seededId(1)}`;
  await expect.poll(() => changes).toBeGreaterThan(0);
  changes = 0;
  const typed = [
    user('<command-name>/model</command-name>'),
    user('<system-reminder>Hush</system-reminder>Tar the hull'),
  ];
  const path = seedFile(home, 'claude-code', seededId(1), AT, typed);
  seedFile(home, 'codex', seededId(2), AT + 5_000, [user('Coil the ropeLadder in 東京都')]);
  await expect.poll(() => changes).toBeGreaterThan(0);
  await expect.poll(() => titles(history)).toEqual(['Coil the ropeLadder in 東京都', 'Tar the hull']);
  const first = await history.sessions({ limit: 1 });
  expect(await history.sessions({ limit: 1, before: first.next ?? '' })).toMatchObject({
    sessions: [{ key: session }],
    next: null,
  });
  expect((await history.sessions({ limit, title: 'TAR' })).sessions).toHaveLength(1);
  for (const q of ['ladder', '京都', '"the hull"']) await expect.poll(() => found(history, q)).toHaveLength(1);
  expect(await found(history, 'the', { until: AT + 5_000 })).toEqual(['Tar the hull']);

  const { after, items } = await history.page({ session });
  expect(told(items)).toEqual(['notice: /model', 'user: Tar the hull']);
  const line = LINES['claude-code'](user('And the keel'), AT + 9_000);
  fs.appendFileSync(path, line.slice(0, 40));
  expect(await history.page({ session, after })).toMatchObject({ items: [], after, more: false });
  fs.appendFileSync(path, `${line.slice(40)}{"type":"custom-title","customTitle":"Hull work"}\n`);
  expect(told((await history.page({ session, after })).items)).toEqual(['user: And the keel']);
  fs.writeFileSync(join(home, '.codex/session_index.jsonl'), JSON.stringify({ id: seededId(2), thread_name: 'Ropes' }));
  await expect.poll(() => titles(history)).toEqual(['Hull work', 'Ropes']);
  expect(await found(history, 'the')).toHaveLength(3);

  fs.writeFileSync(path, LINES['claude-code'](user(`Scrub ${'well '.repeat(200)}`), AT));
  expect(await history.page({ session, after })).toMatchObject({ reset: true, items: { length: 1 } });
  await expect.poll(() => found(history, 'scrub')).toHaveLength(1);
  expect(await found(history, 'hull')).toEqual([]);
  fs.rmSync(join(home, '.claude'), { recursive: true });
  await expect.poll(() => titles(history)).toEqual(['Ropes']);
  seedFile(home, 'claude-code', seededId(1), AT, [user('Back')]);
  await expect.poll(() => titles(history)).toEqual(['Ropes', 'Back']);
});

test("follows a running OpenCode's parts as they change, and outlasts its lock", async () => {
  const { home, open } = scratch();
  const { database, put } = seedOpencode(home);
  onTestFinished(() => database.close());
  put('ses_a', 0, AT, user('Sound the bay'));
  put('ses_a', 1, AT + 1, { role: 'assistant', text: 'Shallow' });
  const history = await open({ changed() {} });
  const session = 'opencode:ses_a';
  const { after } = await history.page({ session });
  put('ses_a', 1, AT + 2, { role: 'assistant', text: 'Deep' });
  const next = await history.page({ session, after });
  expect(next.items).toMatchObject([{ id: 'prt_ses_a_1', text: 'Deep' }]);
  expect((await history.page({ session, after: next.after })).items).toEqual([]);
  await expect.poll(() => found(history, 'deep')).toEqual(['Deep']);
  expect(await found(history, 'shallow')).toEqual([]);
  database.exec(`delete from part where id = 'prt_ses_a_1'`);
  expect(await history.page({ session, after })).toMatchObject({ reset: true, items: { length: 1 } });

  // The indexer may be reading just now.
  await vi.waitFor(() => database.exec('pragma journal_mode = delete; begin exclusive'), 20_000);
  await history.caughtUp();
  expect(await history.sessions({ limit })).toMatchObject({
    sessions: { length: 1 },
    problems: [expect.stringContaining('locked')],
  });
  database.exec('delete from session; commit');
  await history.caughtUp();
  expect(await history.sessions({ limit })).toMatchObject({ sessions: [], problems: [] });
});

test("reads a crashed OpenCode's log without touching it or keeping it open", async () => {
  const { root, home, cache, open } = scratch();
  const { database, put } = seedOpencode(root);
  put('ses_a', 0, AT, user('Only in the log'));
  fs.cpSync(join(root, '.local'), join(home, '.local'), { recursive: true });
  database.close();
  const before = contentsOf(home);
  const history = await open();
  expect(await found(history, 'log')).toEqual(['Only in the log']);
  expect(contentsOf(home)).toEqual(before);
  if (process.platform !== 'linux') return;
  const held = fs
    .readdirSync('/proc/self/fd')
    .map((fd) => `/proc/self/fd/${fd}`)
    .filter(fs.existsSync);
  expect(
    held.map((fd) => fs.readlinkSync(fd)).filter((path) => path.startsWith(home) || path.startsWith(cache)),
  ).toEqual([]);
});

test('passes over a log that OpenCode left behind only if the database holds all of it', async () => {
  const { root, home, open } = scratch();
  const { database, put } = seedOpencode(root);
  onTestFinished(() => database.close());
  const [live, left] = [root, home].map((top) => join(top, '.local/share/opencode/opencode.db')) as [string, string];
  put('ses_a', 0, AT, user('Tide one'));
  database.exec('pragma wal_checkpoint(passive)');
  fs.cpSync(dirname(live), dirname(left), { recursive: true });
  expect(isLogSpent(left)).toBe(true);
  const history = await open();
  expect(await found(history, 'tide')).toEqual(['Tide one']);

  // As after a loss of power: the log has more than its index says.
  put('ses_b', 0, AT + 1, user('Tide two'));
  fs.copyFileSync(`${live}-wal`, `${left}-wal`);
  await history.caughtUp();
  expect(await found(history, 'tide')).toEqual(['Tide two', 'Tide one']);
});

test('shows the rest beside bad lines, links and pipes, and mends a damaged index that two have open', async () => {
  const { root, home, cache, open } = scratch();
  const path = seedFile(home, 'claude-code', seededId(1), AT, [user('Before'), user('x'.repeat(20e6))]);
  fs.appendFileSync(path, `{"type":"us\n[1]\n{"type":"novel"}\n\0\n${LINES['claude-code'](user('After'), AT + 5_000)}`);
  const outside = seedFile(root, 'claude-code', seededId(2), AT, [user('Secret')]);
  const swapped = seedFile(home, 'claude-code', seededId(3), AT, [user('Swapped')]);
  fs.symlinkSync(outside, join(dirname(path), 'link.jsonl'));
  fs.symlinkSync(dirname(outside), join(home, '.claude/projects/linked'));
  execFileSync('mkfifo', [join(dirname(path), 'pipe.jsonl')]);
  const [history, other] = await Promise.all([open(), open()]);
  expect(await history.sessions({ limit })).toMatchObject({ sessions: { length: 2 }, problems: { length: 3 } });
  const session = `claude-code:${seededId(1)}`;
  const last = await history.page({ session });
  const earlier = await history.page({ session, before: last.before ?? '' });
  expect(told([...earlier.items, ...last.items])).toEqual([
    'user: Before',
    'notice: A record of over 8 MB is left out.',
    'user: After',
  ]);

  fs.rmSync(dirname(swapped), { recursive: true });
  fs.renameSync(outside, join(dirname(outside), `${seededId(3)}.jsonl`));
  fs.symlinkSync(dirname(outside), dirname(swapped));
  await expect(history.page({ session: `claude-code:${seededId(3)}` })).rejects.toMatchObject({ code: 'not_found' });

  for (const name of fs.readdirSync(cache)) fs.writeFileSync(join(cache, name), 'rubbish'.repeat(999));
  await expect.poll(() => found(other, 'after')).toEqual(['After']);
  fs.rmSync(cache, { recursive: true });
  await expect.poll(() => titles(history)).toEqual(['Before']);
  expect(await found(history, 'secret')).toEqual([]);
});

test('gives the same lines forwards and backwards, however they are read', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', 'é', 'c', '\n'), maxLength: 80, size: 'max' });
  const size = fc.integer({ min: 1, max: 12 });
  const property = fc.property(text, size, size, (content, chunkBytes, maxBytes) => {
    const bytes = Buffer.from(content);
    const source = { chunkBytes, maxBytes, read: (at: number, length: number) => bytes.subarray(at, at + length) };
    const whole = content
      .split('\n')
      .slice(0, -1)
      .map((line) => (Buffer.byteLength(line) > maxBytes ? undefined : line));
    const texts = (lines: Line[]) => lines.filter(({ finished }) => finished).map((line) => line.bytes?.toString());
    const [forth, back] = [[...linesFrom(source, 0)], [...linesBefore(source, endOfLines(source, bytes.length))]];
    for (const cut of [0, ...forth.map(({ end }) => end), ...back.map(({ start }) => start)]) {
      expect(texts([...[...linesBefore(source, cut)].reverse(), ...linesFrom(source, cut)])).toEqual(whole);
    }
    expect(texts(back.reverse())).toEqual(whole);
  });
  fc.assert(property, { seed: 9, numRuns: 150 });
});

test('gives the same items paging back and forth from anywhere, in bounded pages', () => {
  const { home } = scratch();
  const lengths = fc.array(
    fc.nat(60).map((n) => (n ? n : 60_000)),
    { minLength: 1, maxLength: 700, size: 'max' },
  );
  let sessions = 0;
  const property = fc.property(lengths, fc.nat(), (all, pick) => {
    const id = seededId(sessions++);
    const path = seedFile(
      home,
      'codex',
      id,
      AT,
      all.map((length) => user('\u0001'.repeat(length))),
    );
    withLog({ harness: 'codex', id, path }, (log) => {
      const entries = [...log.forth(0)];
      for (const around of [undefined, String(entries[pick % entries.length].start)]) {
        const pages = [readPage(log, { around })];
        while (pages[0].before) pages.unshift(readPage(log, { before: pages[0].before }));
        for (let last = readPage(log, { around }); last.more; pages.push(last))
          last = readPage(log, { after: last.after });
        expect(pages.flatMap(({ items }) => items.map(({ at }) => at))).toEqual(all.map((_, nth) => AT + nth * 1000));
        expect(pages.filter((page) => page.items.length > 200 || JSON.stringify(page).length > 1e6)).toEqual([]);
      }
    });
  });
  fc.assert(property, { seed: 9, numRuns: 6 });
});

test("indexes the same terms as the hub's search", () => {
  const unit = fc.constantFrom(...'aab1ZQ/~(   \n\t..,+#_-éß東京\u00a0\u0301—', 'x'.repeat(79));
  const write = termWriter();
  const property = fc.property(fc.string({ unit, maxLength: 30, size: 'max' }), (text) => {
    const runs = write(text)
      .split(GAP)
      .map(
        (run) =>
          run
            .match(/[A-Za-z0-9\u0080-\uffff]+/g)
            ?.join(' ')
            .replace(/[A-Z]/g, (c) => c.toLowerCase()) ?? '',
      );
    expect(new Set(runs)).toEqual(new Set(termsOf(text).map((run) => run.map(encodeTerm).join(' '))));
  });
  fc.assert(property, { seed: 9, numRuns: 2_000 });
});

test('no part of a secret leaves where a title, a snippet or an item is cut, and none can be spelled by asking', async () => {
  const { home, open } = scratch();
  const secrets = ['QQQQ-'.repeat(30), 'QQQQ  ZZZZ\nZZZZ'];
  const around = (secret: string) => [
    `${secret} anchor`,
    `anchor ${'w '.repeat(92)}${secret}`,
    `${secret} anchor ${'w '.repeat(200)}`,
    `anchor${' '.repeat(786)}${secret}`,
    `anchor ${'w '.repeat(3_992)}${secret}`,
    `anchor ${'w '.repeat(24_992)}${secret}`,
  ];
  const texts = secrets.flatMap(around);
  for (const [nth, text] of texts.entries())
    seedFile(home, 'claude-code', seededId(nth), AT, [user(text), { command: text, output: text }]);
  const masked = maskedHistory(await open(), secrets);

  const { sessions } = await masked.sessions({ limit });
  const pages = await Promise.all(sessions.map(({ key }) => masked.page({ session: key })));
  const { hits } = await masked.search({ q: 'anchor', limit });
  expect([sessions.length, hits.length]).toEqual([texts.length, 2 * texts.length]);
  expect(JSON.stringify([sessions, pages, hits]).match(/.{0,20}(QQQQ|ZZZZ)/g)).toBeNull();
  expect(await masked.search({ q: 'anchor QQQQ', limit: 1 })).toMatchObject({ hits: [], more: false });
  expect(await masked.sessions({ title: 'QQQQ', limit: 1 })).toMatchObject({ sessions: [], next: null });
  expect(await masked.search({ q: 'anchor', limit: 1 })).toMatchObject({ hits: [{}], more: true });
});
