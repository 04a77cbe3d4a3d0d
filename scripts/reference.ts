// `npm run docs`: writes docs/reference from the code.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { wholeProgram } from '../src/cli/program.ts';
import { apiReference } from './reference-api.ts';
import { cliReference } from './reference-cli.ts';

const folder = join(import.meta.dirname, '../docs/reference');
mkdirSync(folder, { recursive: true });
writeFileSync(join(folder, 'cli.md'), cliReference(await wholeProgram()));
writeFileSync(join(folder, 'api.md'), apiReference());
