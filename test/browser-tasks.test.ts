import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { bash } from './kit/attempt.ts';
import { accessibilityFaults, button, composer, launchBrowser, newPage, PHONE, say, signIn } from './kit/browser.ts';
import { heldText, type Reply } from './kit/model.ts';
import { makeRepository, writeFiles } from './kit/repository.ts';
import { type Stack, startStack } from './kit/stack.ts';

let browser: Browser;
let stack: Stack;
beforeAll(async () => {
  [browser, stack] = await Promise.all([launchBrowser(), startStack()]);
});
afterAll(() => Promise.all([browser.close(), stack.close()]));

const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

test('on a phone, a task is added, commented on, held, handed back over a conflict, and merged', async () => {
  const repo = makeRepository(stack, { 'a.txt': 'one\ntwo\n', 'old.txt': 'moves\n' });
  await stack.cli(['agent', 'add', 'dev', '--mode', 'coding', '--cwd', repo.folder]);
  const odd = "mv old.txt new.txt; printf '\\0' > b.bin; seq 300000 > z-big.txt";
  stack.model.script('Count further', [bash(`echo tree >> a.txt; ${odd}`), { text: 'I **counted** on.' }]);
  stack.model.script('Spell it right', [bash("printf 'one\\ntwo\\nthree\\n' > a.txt"), { text: 'Spelt.' }]);
  stack.model.script('has moved on', [bash('git merge -X ours --no-edit main'), { text: 'Resolved.' }]);
  const page = await signIn(await newPage(browser, PHONE), stack);
  const dialog = page.getByRole('dialog');

  await composer(page).fill('Count further');
  await button(page, 'Make a task of this').click();
  expect(await dialog.getByLabel('Instructions').inputValue()).toBe('Count further');
  await dialog.getByLabel('Verification commands').fill('echo looked-$((1+1)); grep -q two a.txt');
  await dialog.getByLabel('Priority').selectOption('high');
  await button(dialog, 'Add').click();

  await region(page, 'Summary').getByText('I counted on.').waitFor();
  const branch = repo.git('branch', '--list', 'gangway/*', '--format=%(refname)');
  await page.getByText(`Verified at ${repo.git('rev-parse', '--short=7', branch)}`).waitFor();
  await region(page, 'Checks').getByText('passed').click();
  await region(page, 'Checks').getByText('looked-2').waitFor();
  await button(region(page, 'a.txt'), 'Comment on line 3').click();
  await page.keyboard.type('Spell it right');
  await region(page, 'b.bin').getByText('A binary file').waitFor();
  await region(page, 'new.txt').getByText('old.txt →').waitFor();
  await region(page, 'z-big.txt').getByText('too large to show').waitFor();
  await page.reload();
  expect(await region(page, 'a.txt').getByRole('textbox').inputValue()).toBe('Spell it right');
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
  await page.setViewportSize({ width: 1440, height: 900 });
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.setViewportSize(PHONE.viewport);
  await button(page, 'Review (1)').click();
  await button(dialog, 'Send review').click();
  await region(page, 'a.txt').getByText('three').waitFor();
  await region(page, 'Summary').getByText('Spelt.').waitFor();
  expect(stack.model.requests.at(-1)?.prompt).toMatch(/a\.txt:3[\s\S]*tree[\s\S]*Spell it right/);

  await button(page, 'Hold').click();
  await dialog.getByLabel('Reason').fill('After the release');
  await button(dialog, 'Hold').click();
  await page.getByRole('main').getByRole('link', { name: 'Tasks' }).click();
  const card = region(page, 'In review').getByRole('listitem');
  await expect.poll(() => card.textContent()).toMatch(/@dev.*After the releaseHeldVerified at \w+high priority/);
  expect(await accessibilityFaults(page)).toEqual([]);
  await card.getByRole('link').press('Enter');
  await page.locator('main:focus').waitFor();
  await page.getByRole('link', { name: 'Conversation', exact: true }).click();
  await page.getByRole('link', { name: 'Open the task' }).click();

  writeFiles(repo.folder, { 'a.txt': 'one\ntwo\nfour\n' });
  repo.git('commit', '-am', 'Meanwhile');
  repo.git('push');
  await button(page, 'Merge').click();
  await button(dialog, 'Merge').click();
  await dialog.getByRole('listitem').getByText('a.txt').waitFor();
  await button(dialog, 'Hand it back').click();
  await region(page, 'Summary').getByText('Resolved.').waitFor();
  await button(page, 'Merge').click();
  await dialog.getByLabel('Also push main').check();
  await button(dialog, 'Merge').click();
  await page.getByText(/Merged into main as \w+, and pushed/).waitFor();
  expect(repo.remoteGit('show', 'main:a.txt')).toBe('one\ntwo\nthree');
});

test('a message becomes a task that is cancelled, retried, read to its last file, pushed and discarded', async () => {
  const repo = makeRepository(stack, { 'a.txt': '' });
  await stack.cli(['agent', 'add', 'maker', '--mode', 'coding', '--cwd', repo.folder]);
  let reply: Reply = { text: heldText('Thinking').text };
  stack.model.script('Write many', [() => reply, { text: 'Written.' }]);
  const page = await signIn(await newPage(browser), stack);
  const dialog = page.getByRole('dialog');
  await say(page, 'Write many files');
  await button(page.getByRole('article'), 'Make a task of this').click();
  await dialog.getByLabel('Agent', { exact: true }).selectOption('@maker');
  await dialog.getByLabel('Base branch').fill('--force');
  await button(dialog, 'Add').click();
  await dialog.getByRole('alert').getByText('is not the name of a branch').waitFor();
  await dialog.getByLabel('Base branch').fill('main');
  await button(dialog, 'Add').click();

  await page.getByText('@maker is at work.').waitFor();
  await button(page, 'Cancel the task').click();
  await page.getByText('Cancelled', { exact: true }).waitFor();
  reply = bash('for n in $(seq 100 199); do seq $n > $n.txt; done');
  await button(page, 'Retry').click();
  await button(dialog, 'Retry').click();
  await region(page, 'Summary').getByText('Written.').waitFor();
  await page.getByText('Not verified: no check has been run').waitFor();
  await button(region(page, '100.txt'), 'Comment on line 1').waitFor();
  expect(await page.locator('[data-kind=hunk]').count()).toBeLessThan(5);
  await region(page, 'Changes').evaluate((changes) => changes.scrollIntoView(false));
  await button(region(page, '199.txt'), 'Comment on line 1').waitFor();

  await button(page, 'Push').click();
  await button(dialog, 'Push').click();
  await page.getByText(/^Pushed gangway/).waitFor();
  expect(repo.remoteGit('branch')).toContain('gangway/write-many-files');
  await button(page, 'Discard').click();
  await button(dialog, 'Discard').click();
  await page.getByText(/^Discarded, by/).waitFor();
});
