import { readFileSync } from 'node:fs';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { decodePairing } from '../src/home/pairing-string.ts';
import { newToken } from '../src/home/tokens.ts';
import { factsOf } from '../src/protocol/harnesses.ts';
import type { Lane } from '../src/protocol/lanes.ts';
import { accessibilityFaults, button, launchBrowser, newPage, signIn } from './kit/browser.ts';
import { connectDevice } from './kit/simulated-device.ts';
import { type Stack, startStack } from './kit/stack.ts';
import { claudeCode } from './kit/subjects/claude-code.ts';
import { ask } from './kit/turns.ts';

let browser: Browser;
let stack: Stack;
beforeAll(async () => {
  [browser, stack] = await Promise.all([launchBrowser(), startStack({ env: claudeCode.subscription })]);
});
afterAll(() => Promise.all([browser.close(), stack.close()]));

const row = (page: Page, name: string) => page.getByRole('listitem', { name, exact: true });
const saved = () => JSON.parse(readFileSync(stack.home.config, 'utf8')).lanes['claude-code'];

function lane(harness: string, models: string[], more: Partial<Lane> = {}): Lane {
  return {
    ...{ harness, ...factsOf(harness), state: 'online', enabled: true, found: true, version: '1.0.0', source: 'own' },
    ...{ loggedIn: true, fuel: 'local', quotas: [], until: null, problem: null, exposure: null },
    models: models.map((id) => ({ id, label: id })),
    ...more,
  };
}

test('a lane is switched and fuelled in the app and on the dashboard, and both show it cooling down', async () => {
  const app = await signIn(await newPage(browser), stack);
  const dashboard = await newPage(browser);
  await dashboard.goto((await stack.cli(['ui', '--no-open'])).stdout.trim());
  const [inApp, onDashboard] = [row(app, 'Claude Code'), row(dashboard, 'Claude Code')];

  await inApp.getByRole('switch', { checked: true }).click();
  await onDashboard.getByText('Offline', { exact: true }).waitFor();
  await onDashboard.getByLabel('Fuel').selectOption('hub');
  await inApp.getByText('prompts and tool output pass through the hub').waitFor();
  expect(saved()).toEqual({ online: false, fuel: 'hub' });
  await inApp.getByLabel('Fuel').selectOption('local');
  await onDashboard.getByRole('switch', { checked: false }).press('Space');
  await expect.poll(saved).toEqual({ online: true, fuel: 'local' });

  const mend = app.getByText('gangway harness install codex');
  expect(await mend.isVisible()).toBe(false);
  await app.getByText('Not found', { exact: true }).click();
  await mend.waitFor();

  await stack.call('POST /agents', { body: { name: 'guide' } });
  stack.model.script('hello', [claudeCode.usageLimit(new Date(Date.now() + 3_600_000))]);
  const turn = await ask(stack, 'guide', 'hello');
  for (const shown of [inApp, onDashboard]) {
    await shown.getByText(/^It rests until .*\d:\d\d/).waitFor();
    await shown.getByText(/^0% left \(5 hours\), resets/).waitFor();
    expect(await accessibilityFaults(shown.page())).toEqual([]);
  }
  stack.model.script('hello', [{ text: 'Back.' }]);
  await button(inApp, 'Try it now').click();
  expect((await turn.until('end')).status).toBe('done');
});

test('the agent form offers what its devices can run now, in an order, and keeps what they cannot', async () => {
  const { pairing, device } = await stack.call('POST /devices', { body: { label: 'server' } });
  const server = await connectDevice(
    { url: stack.url, token: newToken('device'), code: decodePairing(pairing).code },
    1,
  );
  const off = { state: 'offline', enabled: false } as const;
  server.report({
    lanes: [lane('codex', ['gpt-large']), lane('opencode', ['ollama/qwen3:8b']), lane('gemini', [], off)],
  });
  const page = await signIn(await newPage(browser), stack);
  const [model, fallback] = [page.getByLabel('Model', { exact: true }), page.getByLabel('Fallback 1', { exact: true })];
  const offered = () => model.locator('optgroup').evaluateAll((all) => all.map((one) => one.getAttribute('label')));
  const steady = async () => (await stack.call('GET /agents', {})).agents.find(({ name }) => name === 'steady');

  await page.getByRole('link', { name: 'Agents' }).click();
  await button(page, 'New agent').click();
  await page.getByLabel('Name', { exact: true }).fill('steady');
  await page.getByText('Model and pool').click();
  await expect.poll(offered).toEqual(['Claude Code']);
  await page.getByRole('checkbox', { name: /^server/ }).check();
  await expect.poll(offered).toEqual(['Claude Code', 'Codex', 'OpenCode']);
  await model.selectOption({ label: 'OpenCode: ollama/qwen3:8b (only on server)' });
  await button(page, 'Add a fallback').click();
  await fallback.selectOption({ label: 'Codex: another model…' });
  await page.getByLabel('Fallback 1, by name').fill('gpt-next');
  await button(page, 'Move fallback 1 up').click();
  expect(await accessibilityFaults(page)).toEqual([]);
  await button(page, 'Create agent').click();
  await page.getByText('Codex (gpt-next), then OpenCode (ollama/qwen3:8b) ·').waitFor();
  expect(await steady()).toMatchObject({ pool: [{ id: device.id }] });

  server.cut();
  await button(page, 'Edit @steady').click();
  await page.getByText('Model and pool').click();
  await expect.poll(offered).toEqual(['Claude Code']);
  await fallback.selectOption('claude-code haiku');
  await button(page, 'Save').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect((await steady())?.harnesses).toEqual([
    { harness: 'codex', model: 'gpt-next' },
    { harness: 'claude-code', model: 'haiku' },
  ]);
});
