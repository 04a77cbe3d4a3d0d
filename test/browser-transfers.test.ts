import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { accessibilityFaults, button, launchBrowser, newPage, signIn } from './kit/browser.ts';
import { startTransferRig } from './kit/transfer-rig.ts';

test('a file is sent from the app, cancelled halfway, retried, and shown where it landed', async () => {
  const [rig, browser] = await Promise.all([startTransferRig({ proxied: true }), launchBrowser()]);
  onTestFinished(() => Promise.all([rig.close(), browser.close()]).then(() => {}));
  const page = await signIn(await newPage(browser), rig);
  const content = randomBytes(4 * 2 ** 20);
  rig.file('build.zip', content);
  await page.goto(`${rig.url}/network`);
  const section = page.getByRole('region', { name: 'Transfers' });
  await section.getByText('No transfers yet').waitFor();

  await button(section, 'Send a file').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('File', { exact: true }).fill('~/project/biuld.zip');
  await button(dialog, 'Send').click();
  await dialog.getByText('does not exist').waitFor();
  await expect.poll(() => rig.proxy.links).toBe(1);
  rig.proxy.silence('down', 2 * 2 ** 20);
  await dialog.getByLabel('File', { exact: true }).fill('~/project/build.zip');
  await button(dialog, 'Send').click();
  await section.getByText(/%, .* of 4 MB/).waitFor();
  await button(section, 'Cancel build.zip').click();
  await section.getByText('Cancelled').waitFor();

  rig.proxy.cut();
  await button(section, 'Retry build.zip').click();
  const landedAt = join(rig.desktop.received, 'build.zip');
  await section.getByText(landedAt).waitFor();
  expect(readFileSync(landedAt).equals(content)).toBe(true);
  expect(await accessibilityFaults(page)).toEqual([]);
});
