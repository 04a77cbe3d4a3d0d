import { mkdtempSync, readFileSync, realpathSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { type Home, homeAt } from '../../home/paths.ts';
import { realPath } from '../../process/folders.ts';
import { allow, disallow } from '../rights/allow.ts';
import { readConfig } from './config-file.ts';

let home: Home;
beforeEach(() => {
  home = homeAt(realpathSync(mkdtempSync(join(tmpdir(), 'gangway-config-'))));
});
afterEach(() => rmSync(home.root, { recursive: true }));

function read(text: string | Buffer) {
  writeFileSync(home.config, text);
  return readConfig(home);
}

test('a config as people save it reads like a clean one', () => {
  const clean = read('{"slots": 2, "ceiling": {"folders": ["/srv"]}}');
  expect(
    read('\ufeff// mine\r\n{\r\n  "slots": 2, /* two */\r\n  "ceiling": {"folders": [" /srv ",],},\r\n}\r\n'),
  ).toEqual(clean);
  expect(read('// nothing yet\n')).toEqual(read('{}'));
});

test.each([
  ['{\n "slots": 2\n "warm": {}\n}', /config\.json:3: comma expected/],
  ['{\n "ceiling": {\n  "folders": ["srv"]}}', /config\.json:3: ceiling\.folders\.0: must be an absolute path/],
  ['{\n\n "slot": 2}', /config\.json:3: .*unknown field "slot"/],
  [Buffer.from('\ufeff{}', 'utf16le'), /UTF-8/],
])('a malformed config names the line and the cause (%#)', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test('allowing a folder keeps comments, stores its real path once, and can be undone', () => {
  read('{\n  // two is enough\n  "slots": 2,\n}');
  symlinkSync(home.root, join(home.root, 'link'));
  for (const dir of [join(home.root, 'link'), home.root]) allow(home, 'folders', dir, { broad: false });
  expect(readConfig(home)).toMatchObject({ slots: 2, ceiling: { folders: [home.root] } });
  expect(readFileSync(home.config, 'utf8')).toContain('// two is enough');
  expect(statSync(home.config).mode & 0o777).toBe(0o600);
  disallow(home, 'folders', home.root);
  expect(readConfig(home).ceiling.folders).toEqual([]);
  expect(() => allow(home, 'folders', '/', { broad: false })).toThrow(/--allow-broad-root/);
});

test('a link to a file that does not exist yet leads where a write would land', () => {
  symlinkSync('/nowhere/at/all', join(home.root, 'dangling'));
  expect(realPath(join(home.root, 'dangling', 'file'))).toBe('/nowhere/at/all/file');
});
