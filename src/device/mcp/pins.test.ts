import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { type Home, homeAt } from '../../home/paths.ts';
import type { McpServer } from '../../protocol/mcp.ts';
import { readConfig } from '../config/config-file.ts';
import { acceptServers, misplacedSecret, missingSecrets, removePins, unaccepted } from './pins.ts';

const TOKEN = `\${TOKEN}`;
const local: McpServer = { type: 'stdio', name: 'db', command: 'db', args: ['a', 'b'], env: { A: TOKEN, B: '1' } };
const web: McpServer = { type: 'http', name: 'web', url: 'https://example.com/mcp', headers: { key: TOKEN } };

let home: Home;
beforeEach(() => {
  home = homeAt(mkdtempSync(join(tmpdir(), 'gangway-pins-')));
  acceptServers(home, [local, web, local]);
});
afterEach(() => rmSync(home.root, { recursive: true }));

test('a rename or another order of keys needs no new acceptance', () => {
  const renamed = { ...local, name: 'other', env: { B: '1', A: TOKEN } };
  expect(unaccepted(readConfig(home), [renamed, web])).toEqual([]);
  acceptServers(home, [renamed]);
  expect(readConfig(home).ceiling.mcp).toEqual([local, web]);
});

test('any change to what runs, or to where a secret goes, waits again', () => {
  const changed = [
    { ...local, command: 'db2' },
    { ...local, args: ['b', 'a'] },
    { ...local, args: ['a b'] },
    { ...local, env: { ...local.env, NODE_OPTIONS: '-r x' } },
    { ...web, url: 'https://example.org/mcp' },
    { ...web, headers: { key: `\${OTHER}` } },
  ];
  expect(unaccepted(readConfig(home), changed)).toEqual(changed);
});

test('a pin can be taken back', () => {
  removePins(home, 'DB');
  expect(unaccepted(readConfig(home), [local, web])).toEqual([local]);
  expect(() => removePins(home, 'db')).toThrow(/accept --list/);
});

test('a missing or misplaced secret is named', () => {
  expect(missingSecrets([local, web], new Map())).toEqual(['TOKEN']);
  expect(missingSecrets([local, web], new Map([['TOKEN', 'a-long-value']]))).toEqual([]);
  expect(misplacedSecret(local)).toBeUndefined();
  expect(misplacedSecret({ ...local, args: [`--key=${TOKEN}`] })).toMatch(/db has \$\{TOKEN\}.*in env/);
  expect(misplacedSecret({ ...web, url: `${web.url}?key=${TOKEN}` })).toMatch(/in headers/);
});
