import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { childEnvironment } from '../process/environment.ts';
import { spawnChild } from '../process/spawn.ts';
import { Failure } from '../protocol/failure.ts';
import type { Indexing } from '../protocol/history.ts';
import type { Order, Outcome, Report } from './index/pass.ts';

/** The process that writes the index, so that neither its time nor its memory is this one's. */
export interface Indexer {
  /** One at a time. */
  run(order: Order): Promise<Outcome>;
  end(): Promise<void>;
}

export async function startIndexer(env: NodeJS.ProcessEnv, progress: (indexing: Indexing) => void): Promise<Indexer> {
  const here = import.meta.dirname;
  const bundled = !import.meta.filename.endsWith('.ts');
  const args = bundled ? [join(here, 'history-indexer.cjs')] : ['--import', 'tsx', join(here, 'index/main.ts')];
  const child = await spawnChild({ file: process.execPath, args, cwd: here, env: childEnvironment(env) });
  const reports = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async run(order) {
      child.stdin.write(`${JSON.stringify(order)}\n`);
      for (let line = await reports.next(); !line.done; line = await reports.next()) {
        const report: Report = JSON.parse(line.value);
        if ('outcome' in report) return report.outcome;
        progress(report.indexing);
      }
      const { code, signal, stderr } = await child.exited;
      const cause = /^\w*Error: (.*)/m.exec(stderr)?.[1] ?? `its process ended with ${signal ?? code}`;
      throw new Failure('unavailable', `Cannot write ${order.file}: ${cause}. Check that its disk has room.`);
    },
    end: child.kill,
  };
}
