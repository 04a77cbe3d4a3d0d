import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import { expect, onTestFinished, test } from 'vitest';
import { FILE_LIMITS } from '../src/protocol/files.ts';
import { LIMITS } from '../src/protocol/limits.ts';
import { attempt, bash } from './kit/attempt.ts';
import { databaseOf, projectServer } from './kit/database.ts';
import { putFile } from './kit/files.ts';
import { startTestHub } from './kit/hub.ts';
import { addPerson } from './kit/people.ts';
import { PNG } from './kit/picture.ts';
import { startStack } from './kit/stack.ts';
import { apiClient } from './kit/stack-api.ts';

const refusal = (code: string, words = '') => ({ code, message: expect.stringContaining(words) });

async function start() {
  const hub = await startTestHub();
  const db = databaseOf(hub);
  onTestFinished(() => db.destroy().then(hub.close));
  return { hub, db, bo: await addPerson(hub, 'bo') };
}

test('no write is lost: over a newer version, a move, a deletion, or a later file at the same path', async () => {
  const { hub, bo } = await start();
  const { id } = await putFile(hub, 'plan.md', 0, 'one\n');
  const race = await Promise.allSettled(['two\n', 'deux\n'].map((text) => putFile(bo, 'plan.md', 1, text)));
  expect(race.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  for (const stale of [
    () => putFile(hub, 'plan.md', 1, 'mine'),
    () => putFile(hub, 'plan.md', 0, 'mine'),
    () => hub.call('DELETE /files/:id', { id, query: { base: 1 } }),
    () => hub.call('POST /files/:id/move', { id, body: { base: 1, path: 'x' } }),
    () => hub.call('POST /files/:id/restore', { id, body: { base: 1, version: 1 } }),
  ])
    await expect(stale()).rejects.toMatchObject(refusal('conflict', 'written by bo as version 2'));

  await bo.call('POST /files/:id/move', { id, body: { base: 2, path: 'old/plan.md' } });
  await expect(putFile(hub, 'plan.md', 2, 'mine')).rejects.toMatchObject(refusal('conflict', 'moved to old/plan.md'));
  expect(await putFile(bo, 'plan.md', 0, 'another')).toMatchObject({ version: 3 });
  await expect(putFile(hub, 'plan.md', 1, 'mine')).rejects.toMatchObject(refusal('conflict'));

  await bo.call('DELETE /files/:id', { id, query: { base: 3 } });
  await expect(putFile(hub, 'old/plan.md', 3, 'mine')).rejects.toMatchObject(refusal('conflict', 'deleted by bo'));
  const restore = (path?: string) => hub.call('POST /files/:id/restore', { id, body: { base: 4, version: 1, path } });
  await expect(restore('plan.md')).rejects.toMatchObject(refusal('name_taken'));
  await restore();
  expect(await hub.call('GET /files/:id/text', { id })).toEqual({ version: 5, text: 'one\n' });
  const { versions, next } = await hub.call('GET /files/:id/versions', { id, query: { limit: 3 } });
  expect([versions.map(({ change }) => change), next]).toEqual([['restored', 'deleted', 'moved'], 3]);
});

test('a path has one spelling, and one that a computer could not hold beside the others is refused', async () => {
  const { hub } = await start();
  expect(await putFile(hub, '/Docs\\.//cafe\u0301.md', 0, 'a')).toMatchObject({ path: 'Docs/café.md' });
  expect(await putFile(hub, 'Docs/café.md', 1, 'b')).toMatchObject({ version: 2 });
  for (const path of ['../x', 'a/../b', 'a\nb', 'a\0', 'a\u202egpj', '.', 'a/'])
    await expect(putFile(hub, path, 0, 'x'), path).rejects.toMatchObject(refusal('invalid_request'));
  for (const path of ['Docs/CAFÉ.md', 'docs/other.md', 'Docs', 'Docs/café.md/inner'])
    await expect(putFile(hub, path, 0, 'x'), path).rejects.toMatchObject(refusal('name_taken'));
  const { id } = await putFile(hub, 'Docs2', 0, 'x');
  await hub.call('POST /files/:id/move', { id, body: { base: 1, path: 'docs2' } });
  const first = await hub.call('GET /files', { query: { limit: 1 } });
  const second = await hub.call('GET /files', { query: { limit: 1, after: first.next ?? '' } });
  expect([first, second]).toMatchObject([
    { files: [{ path: 'Docs/café.md' }] },
    { files: [{ path: 'docs2' }], next: null },
  ]);
  expect((await hub.call('GET /files', { query: { folder: 'Docs/' } })).files).toHaveLength(1);
});

test('bytes come back as they went in, only a picture opens, and a full workspace is mended by a purge', async () => {
  const { hub, db, bo } = await start();
  const samples = { 'a.png': PNG, 'b.svg': '\ufeff<svg/>\r\n', 'c.bin': Buffer.from([0, 255]), empty: '' };
  for (const [path, content] of Object.entries(samples)) {
    const { id } = await putFile(hub, path, 0, content);
    const got = await fetch(`${hub.url}/api/v1/files/${id}/content`, {
      headers: { authorization: `Bearer ${bo.token}` },
    });
    expect(Buffer.from(await got.arrayBuffer())).toEqual(Buffer.from(content));
    expect(got.headers.get('content-disposition')).toMatch(content === PNG ? /^inline/ : /^attachment/);
  }
  await expect(putFile(hub, 'ABOUT.md', 0, PNG)).rejects.toMatchObject(refusal('not_text'));
  const { id } = await putFile(hub, 'long.md', 0, 'x'.repeat(LIMITS.memoryChars + 1));
  const moved = hub.call('POST /files/:id/move', { id, body: { base: 1, path: 'ABOUT.md' } });
  await expect(moved).rejects.toMatchObject(refusal('too_large'));
  await putFile(hub, 'ABOUT.md', 0, `\ufeff${'\r\n'.repeat(LIMITS.memoryChars)}`);

  await db.updateTable('fileContents').set({ size: FILE_LIMITS.totalBytes }).where('text', 'like', 'xxx%').execute();
  await expect(putFile(hub, 'new', 0, 'new')).rejects.toMatchObject(refusal('too_large', '--purge'));
  await putFile(hub, 'copy.png', 0, PNG);
  await bo.call('DELETE /files/:id', { id, query: { base: 1 } });
  await expect(bo.call('POST /files/:id/purge', { id, body: { base: 2 } })).rejects.toMatchObject(refusal('forbidden'));
  await hub.call('POST /files/:id/purge', { id, body: { base: 2 } });
  await putFile(hub, 'new', 0, 'new');

  await db.deleteFrom('members').where('person', '=', bo.id).execute();
  for (const { id } of (await hub.call('GET /files', {})).files)
    await expect(bo.call('GET /files/:id/text', { id })).rejects.toMatchObject(refusal('not_found'));
});

test('an agent reads a long file in pages, a repeated upload makes one version, and a rewrite has a diff', async () => {
  const { hub } = await start();
  const device = await hub.connect();
  await hub.call('POST /agents', { body: { name: 'ada' } });
  await hub.call('POST /ask', { body: { agent: 'ada', text: 'go' } });
  const { token } = await device.next('run');
  const turn = { ...apiClient(hub.url, token), url: hub.url, token };
  const text = `a${'😀'.repeat(20_000)}`;
  const upload = () => putFile(turn, 'long.txt', 0, text, { route: 'POST /tools/upload_file', idempotencyKey: 'k' });
  await upload();
  const one = await turn.call('POST /tools/read_file', { body: { path: 'long.txt' } });
  const two = await turn.call('POST /tools/read_file', { body: { path: 'long.txt', offset: one.nextOffset } });
  expect([!/\p{Cs}/u.test(one.text), one.text + two.text, two.nextOffset]).toEqual([true, text, undefined]);

  const numbers = (word: string) => `top\n${Array.from({ length: 2000 }, (_, n) => word + n).join('\n')}`;
  const { id } = await putFile(hub, 'long.txt', 1, numbers('old'));
  expect(await upload()).toEqual({ path: 'long.txt', version: 1 });
  expect(await putFile(hub, 'long.txt', 2, numbers('new'))).toMatchObject({ version: 3 });
  const { hunks } = await hub.call('GET /files/:id/diff', { id });
  const patch = { oldFileName: '', newFileName: '', oldHeader: '', newHeader: '', hunks };
  expect(applyPatch(numbers('old'), patch)).toBe(numbers('new'));
});

/** This starts the built hub on SQLite, so the `postgres` project would only repeat it. */
const mainOnly = test.skipIf(projectServer());

mainOnly(
  'Claude Code is told ABOUT.md, its edits and the decisions, and uploads only what is its own to share',
  async () => {
    const stack = await startStack();
    onTestFinished(stack.close);
    const [folder, outside] = [stack.folder(), stack.folder()];
    const cli = async (line: string, stdin?: string) => (await stack.cli(line.split(' '), { stdin })).stdout;
    const tool = (name: string, input: object) => ({ tool: `mcp__gangway__${name}`, input: { ...input } });
    const upload = (from: string) => tool('upload_file', { from, path: `out/${from}`, base: 0 });
    const told = () => stack.model.requests.at(-1)?.prompt;
    await cli('secret set DEPLOY_KEY', 'k3y-of-the-deploy-0123\n');
    await Promise.all([
      cli(`agent add dev --mode coding --cwd ${folder}`),
      cli('agent add guide'),
      cli('file put - ABOUT.md', '\ufeffWe ship\r\non Fridays.\r\n'),
    ]);
    writeFileSync(join(outside, 'diary'), 'private');
    symlinkSync(join(outside, 'diary'), join(folder, 'link'));
    writeFileSync(join(folder, 'keys.txt'), 'KEY=k3y-of-the-deploy-0123');

    const { results, conversation } = await attempt(stack, 'dev', [
      bash("printf 'a\\0\\377' > made.bin"),
      ...['made.bin', 'link', 'keys.txt'].map(upload),
      tool('write_file', { path: 'ABOUT.md', text: 'Mine.', base: 0 }),
      tool('list_files', {}),
    ]);
    expect(stack.model.requests.at(-1)?.system).toContain('You work in a sandbox');
    expect(told()).toContain('ABOUT.md: "We ship\\non Fridays.\\n"');
    expect(results.slice(1).map(({ text }) => text)).toEqual(
      ['"version":1', "outside the agent's folder", 'holds a secret', 'as version 1', 'out/made.bin'].map((words) =>
        expect.stringContaining(words),
      ),
    );
    await cli(`file get out/made.bin -o ${outside}/got`);
    expect([...readFileSync(join(outside, 'got'))]).toEqual([97, 0, 255]);

    await cli('file put - ABOUT.md --base 1', 'We ship\non Fridays.\n');
    await attempt(stack, 'dev', [{ text: 'Fine.' }], { conversation });
    expect(told()).not.toContain('ABOUT.md');
    await Promise.all([
      cli('file put - ABOUT.md --base 2', 'We ship\non Mondays.\n'),
      cli('decision add Use-pnpm --agent dev'),
    ]);
    await attempt(stack, 'dev', [{ text: 'Fine.' }], { conversation });
    expect(told()).toMatch(/on Mondays.*Use-pnpm/s);

    expect((await attempt(stack, 'guide', [upload(join(outside, 'diary'))])).output).toContain(
      'no folder to upload from',
    );
    const [diff, list] = await Promise.all([cli('file diff ABOUT.md'), cli('file list')]);
    expect(diff).toContain('@@ -1,2 +1,2 @@\n We ship\n-on Fridays.\n+on Mondays.\n');
    expect(list).toMatch(/^PATH.*\nABOUT.md +3 .*\nout\/made.bin +1 .*@dev for .*\n$/);
  },
);
