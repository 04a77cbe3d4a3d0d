import { expect, onTestFinished, test } from 'vitest';
import { accessibilityFaults, button, launchBrowser, newPage, signIn, startBrowserProxy } from './kit/browser.ts';
import { startStack } from './kit/stack.ts';

test('the Network page measures a device, and checks its way and the browser’s own', async () => {
  const [stack, browser] = await Promise.all([startStack(), launchBrowser()]);
  onTestFinished(() => Promise.all([stack.close(), browser.close()]).then(() => {}));
  await stack.call('POST /devices', { body: { label: 'spare' } });
  const proxy = await startBrowserProxy(stack);
  const page = await signIn(await newPage(browser), stack, proxy.url);
  await page.goto(`${proxy.url}/network`);

  const devices = page.getByRole('region', { name: 'Devices' });
  await devices.getByText(/Round trip [\d.]+ ms/).waitFor();
  await devices.getByRole('listitem', { name: 'spare' }).getByText('gangway pair').waitFor();
  await devices.getByRole('button', { name: /^Check / }).click();
  await expect.poll(() => devices.getByRole('img', { name: 'Passed' }).count()).toBe(7);

  const own = page.getByRole('region', { name: 'This browser' });
  await button(own, 'Check the connection').click();
  await expect.poll(() => own.getByRole('img', { name: 'Passed' }).count()).toBe(5);
  proxy.set('no upgrades');
  await page.clock.setFixedTime(Date.now() + 3_600_000);
  await button(own, 'Check the connection').click();
  const failures = own.getByRole('listitem').filter({ has: page.getByRole('img', { name: 'Failed' }) });
  await expect.poll(async () => (await failures.allTextContents()).join()).toMatch(/^Upgrade.*proxy.*,Clock.*ahead/);

  await page.getByRole('region', { name: 'Firewall' }).getByText('--host 0.0.0.0').waitFor();
  await page.clock.setSystemTime(Date.now());
  expect(await accessibilityFaults(page)).toEqual([]);
});
