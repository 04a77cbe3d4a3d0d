import { readConfig } from '../../device/config/config-file.ts';
import { checkHarnesses } from '../../device/lanes/change.ts';
import type { Home } from '../../home/paths.ts';
import { Failure } from '../../protocol/failure.ts';
import { KNOWN_HARNESSES } from '../../protocol/harnesses.ts';
import { HarnessId } from '../../protocol/lanes.ts';
import { parseList } from '../help.ts';

/** Each word is a harness, or several with commas. */
export function harnessesIn(words: string[]): HarnessId[] {
  const names = words.flatMap(parseList);
  const wrong = names.length === 0 ? '' : names.find((name) => !HarnessId.safeParse(name).success);
  if (wrong === undefined) return [...new Set(names.map((name) => HarnessId.parse(name)))];
  throw new Failure('usage', `"${wrong}" is not the name of a harness, such as ${KNOWN_HARNESSES.join(', ')}.`);
}

/** The same, of those that this home's device has. */
export function localHarnessesIn(home: Home, words: string[]): HarnessId[] {
  const harnesses = harnessesIn(words);
  checkHarnesses(readConfig(home), harnesses);
  return harnesses;
}
