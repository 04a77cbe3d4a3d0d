import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { BY_HAND, runByHand } from './kit/hand-run.ts';
import { startPair } from './kit/pair.ts';
import { addPerson } from './kit/people.ts';
import { end, firstLine } from './kit/stack-process.ts';

const STORES = ['.claude/projects', '.codex', '.local/share/opencode'];

function digestsOf(home: string) {
  return readdirSync(home, { recursive: true, withFileTypes: true })
    .map((entry) => entry.isFile() && join(entry.parentPath, entry.name))
    .filter((path) => path && STORES.some((store) => path.startsWith(join(home, store))))
    .map(
      (path) =>
        `${path} ${createHash('sha256')
          .update(readFileSync(String(path)))
          .digest('hex')}`,
    )
    .sort();
}

test('sessions of three real harnesses are listed, read and found across two devices, and their files stay as they were', async () => {
  const pair = await startPair({ config: { ceiling: { history: true } } });
  onTestFinished(() => pair.close());
  const homes = { laptop: String(pair.env.HOME), server: pair.folder() };
  const secret = 'a-secret-of-the-laptop';
  await pair.cli(['secret', 'set', 'DEPLOY_KEY'], { stdin: secret });

  const keys: Record<string, string> = {};
  const places = { 'claude-code': 'laptop', codex: 'server', opencode: 'server' } as const;
  for (const [harness, device] of Object.entries(places) as [keyof typeof places, 'laptop' | 'server'][]) {
    const prompt = `Count the quokkas for ${harness}`;
    const reply = `Seven quokkas.${device === 'laptop' ? ` The key is ${secret}.` : ''}`;
    pair.model.script(prompt, [BY_HAND[harness].subject.shell('echo $((3 + 4))'), { text: reply }]);
    const id = await runByHand(harness, { home: homes[device], cwd: pair.folder(), modelUrl: pair.model.url, prompt });
    keys[harness] = `${harness}:${id}`;
  }
  const before = Object.values(homes).map(digestsOf);
  expect(before.flat().length).toBeGreaterThan(2);

  const env = { HOME: homes.server, GANGWAY_HOME: join(pair.folder(), 'server') };
  await pair.cli(['pair'], { env, stdin: (await pair.call('POST /devices', { body: { label: 'server' } })).pairing });
  writeFileSync(join(env.GANGWAY_HOME, 'config.json'), '{"lanesOnline": false}');
  const server = pair.cli(['start', '--port', '0', '--json'], { env });
  await firstLine(server);
  const search = async (q = 'seven quokkas') => {
    const { results, unasked } = await pair.call('GET /search', { query: { q } });
    return {
      found: results.map(({ id, device }) => `${device?.name} ${id}`),
      unasked: unasked.map(({ reason }) => reason),
    };
  };

  // The server shares nothing until its owner says so there, but its own command line finds all.
  await expect
    .poll(search)
    .toEqual({ found: [`laptop ${keys['claude-code']}`], unasked: [expect.stringContaining('allow --history')] });
  await expect(pair.call('GET /devices/:id/sessions', { id: 'server' })).rejects.toMatchObject({ code: 'history_off' });
  const local = JSON.parse((await pair.cli(['search', 'seven', 'quokkas', '--json'], { env })).stdout);
  expect(local.results.map(({ id }: { id: string }) => id)).toEqual([keys.opencode, keys.codex]);
  expect((await pair.cli(['history'], { env })).stdout).toContain('Count the quokkas for codex');

  await pair.cli(['allow', '--history'], { env });
  const everywhere = [`server ${keys.opencode}`, `server ${keys.codex}`, `laptop ${keys['claude-code']}`];
  await expect.poll(search).toEqual({ found: everywhere, unasked: [] });
  for (const [harness, id] of Object.entries(places)) {
    const session = String(keys[harness]);
    const { sessions } = await pair.call('GET /devices/:id/sessions', { id });
    expect(sessions.map(({ key }) => key)).toContain(session);
    const { items } = await pair.call('GET /devices/:id/session', { id, query: { session } });
    expect(items.filter(({ type }) => type !== 'notice')).toMatchObject([
      { type: 'user', text: expect.stringContaining(`Count the quokkas for ${harness}`) },
      { type: 'call', input: expect.stringContaining('3 + 4') },
      { type: 'result', output: expect.stringMatching(/^7$/m) },
      { type: 'assistant', text: id === 'laptop' ? 'Seven quokkas. The key is [secret].' : 'Seven quokkas.' },
    ]);
  }
  const shown = await pair.hubCli(['history', 'show', String(keys.codex), '--device', 'server']);
  expect(shown.stdout).toContain('> Count the quokkas for codex');
  expect((await search('secret laptop')).found).toEqual([]);
  const pieces = (await pair.call('GET /search', { query: { q: 'key' } })).results.flatMap((hit) => hit.snippet);
  expect(pieces.map(({ text }) => text).join('')).toBe('Seven quokkas. The key is [secret].');

  const teammate = await addPerson(pair, 'bo');
  expect(await teammate.call('GET /search', { query: { q: 'quokkas' } })).toMatchObject({ results: [], unasked: [] });

  await end(server);
  await expect
    .poll(search)
    .toEqual({ found: everywhere.slice(2), unasked: [expect.stringContaining('server is offline')] });
  expect(Object.values(homes).map(digestsOf)).toEqual(before);
}, 120_000);
