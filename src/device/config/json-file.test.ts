import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { type Home, homeAt } from '../../home/paths.ts';
import { editConfig, readConfig } from './config-file.ts';

let home: Home;
beforeEach(() => {
  home = homeAt(mkdtempSync(join(tmpdir(), 'gangway-json-')));
});
afterEach(() => rmSync(home.root, { recursive: true }));

function read(value: object | string) {
  writeFileSync(home.config, typeof value === 'string' ? value : JSON.stringify(value));
  return readConfig(home);
}

test('letter case and stray spaces in field names and choices change nothing', () => {
  const server = { name: 'a', command: 'Run', env: { Path: ' Kept ' } };
  expect(
    read({
      ' CEILING': { Mode: ' Custom ', requesters: 'OWNER', LIFT: ['Deploy'], mcp: [{ TYPE: 'STDIO', ...server }] },
      Agents: { Dev: { 'Sandbox ': false } },
      warm: { idleminutes: 2 },
    }),
  ).toEqual(
    read({
      ceiling: { mode: 'custom', requesters: 'owner', lift: ['deploy'], mcp: [{ type: 'stdio', ...server }] },
      agents: { Dev: { sandbox: false } },
      warm: { idleMinutes: 2 },
    }),
  );
  expect(readConfig(home).ceiling.mcp).toMatchObject([server]);
});

test.each(['mode', 'Mode '])('a field given twice is refused, with both lines (%s)', (again) => {
  expect(() => read(`{"ceiling": {\n"mode": "assistant",\n"${again}": "coding"}}`)).toThrow(
    /config\.json:3: ceiling\.mode ?: is on line 2 too/i,
  );
});

test('an edit lands in a field that is spelled another way', () => {
  read('{\n // mine\n "Ceiling": {"FOLDERS": ["/srv"]}}');
  editConfig(home, ['ceiling', 'folders', -1], '/opt');
  expect(readConfig(home).ceiling.folders).toEqual(['/srv', '/opt']);
  expect(readFileSync(home.config, 'utf8')).toContain('// mine');
});
