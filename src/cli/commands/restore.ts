import { resolve } from 'node:path';
import type { Command } from 'commander';
import { findHome } from '../../home/paths.ts';
import { type DatabaseFlag, databaseOption, takeDatabaseFlag } from '../database-flag.ts';
import { examples, type JsonFlag, jsonOption } from '../help.ts';
import { report } from '../output.ts';
import { withRowProgress } from '../row-progress.ts';

interface Flags extends JsonFlag, DatabaseFlag {
  keepQueue?: true;
  sameComputer?: true;
}

export function define(command: Command): void {
  command
    .description('make a backup the hub of this computer, on SQLite or PostgreSQL; never over data')
    .argument('<FILE>', 'from `gangway backup`')
    .option('--keep-queue', 'run the turns that were waiting; only if the old hub has not run since the backup')
    .option('--same-computer', "`gangway up` here is the backup's own device, under another host name or home")
    .addOption(databaseOption())
    .addOption(jsonOption('print {file, database, schema, createdAt, rows, interrupted, unpaired}'))
    .addHelpText(
      'after',
      examples(
        'gangway restore hub.backup',
        'gangway restore hub.backup --keep-queue --database-url postgres:///gangway',
      ),
    )
    .action(run);
}

async function run(file: string, flags: Flags): Promise<void> {
  const place = { home: findHome(process.env), postgres: takeDatabaseFlag(flags) };
  const { restore } = await import('../../hub/backup/restore.ts');
  const done = await withRowProgress('Restoring', (progress) => restore(place, resolve(file), { ...flags, progress }));
  const lines = [
    `Restored the backup of ${new Date(done.createdAt).toISOString()} into ${done.database} (${done.rows.toLocaleString('en')} rows).`,
    `Start the hub${place.postgres ? ' with the same database URL,' : ''} at its old address: people then stay signed in, and devices paired.`,
    done.interrupted > 0 && `Waiting turns that may have run since are marked interrupted: ${done.interrupted}.`,
    done.unpaired &&
      `The old hub's own device keeps its agents, and must be paired: run \`gangway device pairing ${done.unpaired}\` here, then \`gangway pair\` and \`gangway start\` on that computer.`,
  ];
  report(flags, done, lines.filter(Boolean).join('\n'));
}
