import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defaultExclude, defineConfig } from 'vitest/config';

const common = {
  testTimeout: 60_000,
  hookTimeout: 60_000,
  maxWorkers: 2,
  expect: { poll: { timeout: 20_000, interval: 25 } },
};

const POSTGRES_ONLY = 'test/postgres.test.ts';

/** The tests of an in-process hub that leave its database to the kit. Those in a browser run once. */
const hubTests = readdirSync(join(import.meta.dirname, 'test'), { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('.test.ts') && !/browser|node_modules/.test(path))
  .map((path) => `test/${path}`)
  .filter((path) => {
    const source = readFileSync(join(import.meta.dirname, path), 'utf8');
    return /startTestHub|setScene/.test(source) && !source.includes('startPostgres');
  });

export default defineConfig({
  test: {
    ...common,
    globalSetup: 'scripts/vitest-setup.ts',
    projects: [
      {
        test: {
          ...common,
          name: 'main',
          include: ['{src,web,test}/**/*.test.{ts,tsx}'],
          exclude: [...defaultExclude, POSTGRES_ONLY],
        },
      },
      {
        test: {
          ...common,
          name: 'postgres',
          include: [...hubTests, POSTGRES_ONLY],
          globalSetup: 'scripts/vitest-postgres.ts',
        },
      },
    ],
  },
});
