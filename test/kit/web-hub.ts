import { dirname, join } from 'node:path';
import { startTestHub, type TestHub } from './hub.ts';
import { gangwayCommand } from './stack-process.ts';

/** A test hub that also serves the built web app. */
export function startWebHub(): Promise<TestHub> {
  return startTestHub({ webRoot: join(dirname(gangwayCommand().at(-1) ?? ''), 'web') });
}
