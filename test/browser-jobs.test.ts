import { Kysely } from 'kysely';
import type { Browser } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { sqliteDialect } from '../src/hub/db/sqlite.ts';
import type { Tables } from '../src/hub/db/tables.ts';
import type { DeviceEvent } from '../src/protocol/events.ts';
import { accessibilityFaults, button, launchBrowser, newPage, replies, say, signIn } from './kit/browser.ts';
import type { TestHub } from './kit/hub.ts';
import { addPerson } from './kit/people.ts';
import { apiClient } from './kit/stack-api.ts';
import { startWebHub } from './kit/web-hub.ts';

const START: DeviceEvent = { type: 'start', harness: 'claude-code' };

let browser: Browser;
let hub: TestHub;
let device: Awaited<ReturnType<TestHub['connect']>>;
let room: string;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());
beforeEach(async () => {
  hub = await startWebHub();
  for (const name of ['lead', 'worker', 'guide']) await hub.call('POST /agents', { body: { name } });
  device = await hub.connect();
  room = (await hub.call('GET /rooms', {})).rooms[0].id;
});
afterEach(() => hub.close());

/** Starts the turn that the device is given next, and acts as its agent. */
async function started(...events: DeviceEvent[]) {
  const run = await device.next('run');
  device.emit(run, 1, START, ...events);
  return { ...run, ...apiClient(hub.url, run.token) };
}

test('jobs show as a live tree with progress, are cancelled, take a follow-up, and stay readable when old', async () => {
  const ann = await addPerson(hub, 'Ann');
  const { conversation } = await ann.call('POST /ask', { body: { agent: 'lead', text: 'Build the pier' } });
  const lead = await started({ type: 'step', id: 'a', tool: 'Agent', title: 'Survey the shore', state: 'running' });
  const page = await signIn(await newPage(browser), hub);
  await page.goto(`${hub.url}/rooms/${room}/${conversation}`);
  await replies(page).getByText('asked by Ann').waitFor();

  await lead.call('POST /tools/delegate', { body: { agent: 'worker', task: 'Drive the piles' } });
  const worker = await started();
  await worker.call('POST /tools/delegate', { body: { agent: 'guide', task: 'Read the tide table' } });
  const guide = await started();
  await guide.call('POST /tools/report_progress', { body: { percent: 40, etaSeconds: 1800, note: 'At March' } });
  const tree = replies(page).getByRole('list', { name: 'Jobs' });
  const inner = tree.getByRole('listitem', { name: 'Job of worker' }).getByRole('listitem', { name: 'Job of guide' });
  const header = page.getByRole('region', { name: 'Work under way' });
  await expect.poll(() => inner.textContent()).toMatch(/40%\d+m leftAt March/);
  await tree.getByText('Survey the shore').waitFor();
  expect(await header.textContent()).toMatch(/^@guide40%\d+m left/);
  await lead.call('POST /tools/report_progress', { body: { percent: 10 } });
  await header.getByText('10%').waitFor();
  await replies(page).getByText('10%').waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.goto(`${hub.url}/overview`);
  const sessions = page.getByRole('region', { name: 'Sessions' });
  await sessions.getByRole('link', { name: 'Build the pier' }).waitFor();
  await sessions.getByRole('searchbox').fill('TIDE');
  await expect.poll(() => sessions.getByRole('link').allInnerTexts()).toEqual([expect.stringContaining('tide')]);
  expect(await accessibilityFaults(page)).toEqual([]);
  await button(page, 'Cancel the job of worker').click();
  await button(page, 'Stop the job').click();
  for (const job of [guide, worker]) {
    await device.next('stop', ({ turn }) => turn === job.turn);
    device.emit(job, 2, { type: 'end', status: 'stopped' });
  }
  await page.getByText('No job is under way').waitFor();

  await page.getByRole('region', { name: 'Finished jobs' }).getByRole('link', { name: 'Drive the piles' }).click();
  await page.getByText('A job from @lead for Ann').waitFor();
  await replies(page).getByRole('listitem', { name: 'Job of guide' }).getByText('stopped').waitFor();
  await page.getByText('Replying to @worker').waitFor();
  await button(page, 'Resume in a shell').waitFor();
  await say(page, 'Use oak');
  await started({ type: 'text', text: 'Oak it is.' }, { type: 'end', status: 'done' });
  await page.getByRole('link', { name: 'Build the pier', exact: true }).click();
  await tree.getByRole('listitem', { name: 'Job of worker' }).getByText('done').waitFor();

  const db = new Kysely<Tables>({ dialect: sqliteDialect(hub.home.database) });
  onTestFinished(() => db.destroy());
  await db.updateTable('turns').set({ endedAt: 1 }).where('endedAt', 'is not', null).execute();
  await page.reload();
  await button(tree, '1 archived job').click();
  await tree.getByRole('link', { name: 'Drive the piles' }).click();
  await replies(page).getByText('Oak it is.').waitFor();
});

test('the overview finds sessions behind a busy one, and shows nothing of a private room to others', async () => {
  const ann = await addPerson(hub, 'Ann', 'admin');
  const secret = (await hub.call('POST /rooms', { body: { name: 'secret', kind: 'private' } })).id;
  await hub.call('POST /rooms/:id/members', { id: secret, body: { member: 'lead', confirm: true } });
  await hub.call('POST /rooms/:id/messages', { id: secret, body: { text: '@lead Hush' } });
  await (await started()).call('POST /tools/delegate', { body: { agent: 'lead', task: 'Hush more' } });
  await hub.call('POST /ask', { body: { agent: 'lead', text: '100% quiet' } });
  const { conversation } = await hub.call('POST /ask', { body: { agent: 'lead', text: '100 times busy' } });
  for (let n = 0; n < 33; n++) {
    await hub.call('POST /conversations/:id/messages', { id: conversation, body: { text: '@lead @worker @guide' } });
  }

  const own = await hub.call('GET /overview', {});
  const titles = ['100 times busy', '100% quiet', 'Hush more', 'Hush'];
  expect(own).toMatchObject({ devices: [{ sessions: titles.map((title) => ({ title })) }], working: [{}] });
  expect(own.messages.map(({ text }) => text)).toEqual(['@lead @worker @guide', '100% quiet', '@lead Hush']);
  expect(JSON.stringify(await ann.call('GET /overview', {}))).not.toContain('Hush');
  const found = async (q: string) => (await ann.call('GET /overview/devices', { query: { q } })).devices;
  expect(await found('hush')).toEqual([]);
  expect(await found('100%')).toMatchObject([{ sessions: [{ title: '100% quiet' }] }]);
});

test('a link opens at its message, only what is seen is read, and messages and the conversation are amended', async () => {
  const ann = await addPerson(hub, 'Ann');
  const { conversation: id } = await hub.call('POST /rooms/:id/messages', { id: room, body: { text: 'line 1' } });
  for (let n = 2; n <= 70; n++) await ann.call('POST /conversations/:id/messages', { id, body: { text: `line ${n}` } });
  const firstUnread = async () => (await hub.call('GET /conversations/:id', { id })).firstUnread;
  const other = await hub.call('POST /workspaces', { body: { name: 'Other' } });
  const page = await signIn(await newPage(browser), hub);
  await page.evaluate(`sessionStorage.setItem('workspace', '${other.id}')`);

  await page.goto(`${hub.url}/rooms/${room}/${id}?at=35`);
  await page
    .getByRole('navigation', { name: 'Main' })
    .getByRole('link', { name: 'general' })
    .and(page.locator(`[href$="${room}"]`))
    .waitFor();
  const marked = page.locator('article[aria-current]').getByText('line 35');
  await expect.poll(async () => Math.abs(((await marked.boundingBox())?.y ?? 0) - 400)).toBeLessThan(300);
  await expect.poll(firstUnread).toBeGreaterThan(35);
  expect(await firstUnread()).toBeLessThan(60);

  await page.goto(`${hub.url}/rooms/${room}/${id}`);
  await page.getByText('New messages').waitFor();
  await expect.poll(firstUnread).toBe(null);

  await say(page, 'a tpyo');
  const mine = page.locator('article[data-position="71"]');
  await button(mine, 'Edit message').click();
  await page.getByRole('dialog').getByRole('textbox').fill('a typo');
  await button(page, 'Save').click();
  await mine.getByText('edited').waitFor();
  await mine.getByText('a typo').waitFor();
  await button(mine, 'Delete message').click();
  await button(page, 'Delete').click();
  await mine.getByText('This message was deleted.').waitFor();

  await button(page, 'Rename conversation').click();
  await page.getByLabel('Title').fill('Lines');
  await button(page, 'Rename').click();
  await page.getByRole('heading', { name: 'Lines' }).waitFor();
  await button(page, 'Archive conversation').click();
  await button(page, 'Archive').click();
  await button(page, 'Rename conversation').waitFor({ state: 'detached' });
  await button(page, 'Resume in a shell').waitFor();
  await button(page, 'Restore').click();
  await page.getByPlaceholder('Write a message').waitFor();
});

test('a very long reply shows its end, inside its code block, and the rest on request', async () => {
  const { conversation } = await hub.call('POST /ask', { body: { agent: 'lead', text: 'Print it' } });
  const lines = Array.from({ length: 5_000 }, (_, n): DeviceEvent => ({ type: 'text', text: `# comment ${n}\n` }));
  const run = await started({ type: 'text', text: 'Here it is.\n\n```\n' });
  for (let from = 0; from < lines.length; from += 500) device.emit(run, 3 + from, ...lines.slice(from, from + 500));
  device.emit(run, 3 + lines.length, { type: 'end', status: 'done' });
  const page = await signIn(await newPage(browser), hub);
  await page.goto(`${hub.url}/rooms/${room}/${conversation}`);
  await replies(page).locator('code').getByText('# comment 4999').waitFor();
  expect(await replies(page).textContent()).not.toContain('Here it is.');
  for (let n = 0; n < 2; n++) await button(page, 'Show earlier parts of this reply').click();
  await replies(page).getByText('Here it is.').waitFor();
  expect(await replies(page).locator('code').textContent()).toMatch(/^# comment 0\n[^`]*4999$/);
});
