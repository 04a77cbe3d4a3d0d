import { join } from 'node:path';
import { startScratch } from '../../test/kit/stack.ts';
import { end, firstLine, run } from '../../test/kit/stack-process.ts';
import type { Figure } from '../figure.ts';
import { folderMb, installedMb } from '../installed.ts';
import { interleave, settle, timed } from '../sampling.ts';
import { succeed } from '../with-stack.ts';
import { HAPI_FOLDER, Hapi } from './hapi.ts';
import { resident, row, type Sides } from './sides.ts';

/** What can be measured before any conversation. */
export async function compareAtRest(sides: Sides): Promise<Figure[]> {
  const { stack, hapi } = sides;
  await settle(sides.processes);
  const start = row('Start to ready', 'ms', await starts(stack.model.url), { times: 0.5 });
  const idle = row('Idle, no conversation', 'MB', resident(sides), { atMost: 105 });
  const status = await interleave(9, {
    bare: () => timed(() => succeed(run([process.execPath, '-e', '0'], { env: stack.env }))),
    gangway: () => timed(() => succeed(stack.cli(['status']))),
    hapi: () => timed(() => succeed(hapi.scratch.cli(['runner', 'status']))),
  });
  const installed = { gangway: [installedMb()], hapi: [folderMb(join(HAPI_FOLDER, 'node_modules'))] };
  return [
    row('Installed, without harnesses', 'MB', installed, { atMost: 60 }),
    start,
    row('`status`', 'ms', status, { times: 2 }, '`node -e 0`'),
    idle,
  ];
}

/** Each keeps its home, so what only a first start does falls in the discarded round. */
async function starts(modelUrl: string) {
  const [ours, theirs] = [await startScratch(), await Hapi.prepare(modelUrl)];
  try {
    return await interleave(5, {
      gangway() {
        const start = performance.now();
        const up = ours.cli(['up', '--port', '0', '--json']);
        return firstLine(up)
          .then(() => performance.now() - start)
          .finally(() => end(up));
      },
      hapi: () => timed(() => theirs.start()).finally(() => theirs.stop()),
    });
  } finally {
    await Promise.all([ours.close(), theirs.scratch.close()]);
  }
}
