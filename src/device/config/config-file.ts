import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { JSONPath } from 'jsonc-parser';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import type { Home } from '../../home/paths.ts';
import { Config } from './config.ts';
import { editJsonFile, readJsonFile } from './json-file.ts';

export function readConfig(home: Home): Config {
  return readJsonFile(home.config, Config);
}

/** Writes the JSON Schema that editors use to check and complete config.json. */
export function writeConfigSchema(home: Home): void {
  writeFileAtomic.sync(
    home.configSchema,
    JSON.stringify({ ...z.toJSONSchema(Config, { io: 'input' }), allowComments: true, allowTrailingCommas: true }),
    { mode: 0o600, fsync: false },
  );
}

export function editConfig(home: Home, at: JSONPath, value: unknown): void {
  const first = !existsSync(home.config);
  editJsonFile(home.config, Config, at, value);
  if (!first) return;
  editJsonFile(home.config, Config, ['$schema'], `./${basename(home.configSchema)}`);
  writeConfigSchema(home);
}
