import { expect, onTestFinished, test } from 'vitest';
import { type SessionPage, sessionLink } from '../src/protocol/history.ts';
import { accessibilityFaults, button, launchBrowser, newPage, signIn } from './kit/browser.ts';
import { ANSWERS } from './kit/simulated-device.ts';
import { startWebHub } from './kit/web-hub.ts';

const common = { harness: 'codex', folder: '/src/shop', startedAt: 1, updatedAt: 2 } as const;
const top = { ...common, key: 'codex:top', title: 'Mend the till', parent: null, children: 1 };
const child = { ...common, key: 'codex:child', title: 'Count the coins', parent: top.key, children: 0 };

function showing(session: SessionPage['session']): SessionPage {
  const ends = { before: null, after: 'end', more: false, reset: false };
  return { session, family: [top, child], resume: null, items: [], ...ends };
}

test("a session's page says whether mail was stored, read or passed on, and its question waits in the inbox", async () => {
  const [hub, browser] = await Promise.all([startWebHub(), launchBrowser()]);
  onTestFinished(async () => void (await Promise.all([hub.close(), browser.close()])));
  const device = (await hub.connect()).welcome.device.id;
  const page = await signIn(await newPage(browser), hub);
  const foot = page.getByRole('region', { name: 'Mail', exact: true });
  async function write(session: SessionPage['session'], text: string) {
    ANSWERS.session = showing(session);
    await page.goto(hub.url + sessionLink(device, session.key));
    await foot.getByRole('textbox').fill(text);
    await page.keyboard.press('Enter');
    await foot.getByRole('listitem').filter({ hasText: text }).getByText('Stored, not read yet').waitFor();
  }
  await write(child, 'Skip the pennies');
  await write(top, 'Keep the <b>drawer</b> shut');
  await foot.getByText('gangway mcp install').waitFor();

  const body = { device, instance: 'a-process', harness: 'codex', session: top.key, folder: top.folder };
  const { id } = await hub.call('POST /peers', { body });
  const { mail } = await hub.call('POST /peers/:id/receive', { id, body: {} });
  await hub.call('POST /peers/:id/read', { id, body: { mail: mail.map((one) => one.id) } });
  await hub.call('POST /peers/:id/progress', { id, body: { percent: 40, note: 'Oiling the spring' } });
  const choice = { question: 'Which drawer?', options: ['Oak', 'Tin'], recommended: 'Oak' };
  const asked = await hub.call('POST /peers/:id/questions', { id, body: choice });
  for (const text of ['Connected', 'Read', 'Passed to its parent', 'Oiling the spring', 'Which drawer?'])
    await foot.getByText(text, { exact: true }).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.getByRole('link', { name: 'Waiting for you 1' }).click();
  await page.getByRole('heading', { name: 'Waiting for you' }).waitFor();
  await page.getByRole('radio', { name: 'Tin' }).check();
  await button(page, 'Answer').click();
  await page.getByText('Nothing is waiting for you').waitFor();
  expect((await hub.call('POST /peer-questions/:id/wait', { id: asked.id, body: {} })).answer).toBe('Tin');
});
