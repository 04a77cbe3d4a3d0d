import { constants } from 'node:os';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { findHome } from '../../home/paths.ts';
import { sizeText } from '../../protocol/text.ts';
import { type DatabaseFlag, databaseOption, postgresOf, takeDatabaseFlag } from '../database-flag.ts';
import { examples, type JsonFlag, jsonOption } from '../help.ts';
import { report } from '../output.ts';
import { withRowProgress } from '../row-progress.ts';

export function define(command: Command): void {
  command
    .description("write all of this computer's hub to one file, whether it runs or not")
    .argument('<FILE>', "keep it private: it holds the hub's keys")
    .option('--force', 'replace FILE if it exists')
    .addOption(databaseOption())
    .addOption(jsonOption('print {file, database, schema, rows, bytes}'))
    .addHelpText('after', examples('gangway backup hub.backup', 'gangway backup /srv/backups/latest --force'))
    .action(backup);
}

async function backup(file: string, flags: JsonFlag & DatabaseFlag & { force?: true }): Promise<void> {
  const home = findHome(process.env);
  const { backUp } = await import('../../hub/backup/backup.ts');
  const { lastDatabaseUrl } = await import('../../hub/db/open.ts');
  const postgres =
    takeDatabaseFlag(flags) ?? postgresOf({ ...process.env, GANGWAY_DATABASE_URL: lastDatabaseUrl(home) });
  // An exit removes the part that has been written, which death by a signal would not.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
  const made = await withRowProgress('Backing up', (progress) =>
    backUp({ home, postgres }, resolve(file), { force: flags.force, progress }),
  );
  const size = `${made.rows.toLocaleString('en')} rows, ${sizeText(made.bytes)}`;
  report(
    flags,
    made,
    `Backed up ${made.database} to ${made.file} (${size}). It holds the hub's keys: keep it private.`,
  );
}
