import type { Config } from '../../device/config/config.ts';
import type { Home } from '../../home/paths.ts';
import type { Check } from '../../protocol/checks.ts';
import { isPresent } from '../../protocol/lane-words.ts';
import type { Lane } from '../../protocol/lanes.ts';
import { send } from '../control/send.ts';
import { lookForLanes } from '../lanes/local.ts';
import { versionOf } from '../lanes/text.ts';

/** A harness that is absent, logged out or switched off is no failure, so long as one lane can run. */
export async function laneChecks(home: Home, env: NodeJS.ProcessEnv, config: Config): Promise<Check[]> {
  // A device that was started with --harness has switches of its own. If it is stuck, the link's check says so.
  const running = await send(home, 'device', 'lanes', false).catch(() => undefined);
  const only = running?.filter(({ enabled }) => enabled).map(({ harness }) => harness);
  const lanes = await lookForLanes(home, env, config, only);
  const oneRuns = lanes.some(({ state }) => state !== 'offline');
  const present = lanes.filter(isPresent);
  const absent = lanes.filter((lane) => !isPresent(lane)).map(({ harness }) => harness);
  const checks = present.map((lane) => checkOf(lane, oneRuns));
  if (absent.length === 0) return checks;
  const detail = `Not found: ${absent.join(', ')}. \`gangway lanes\` says how to get each.`;
  return [...checks, { name: 'Harnesses', ok: present.length > 0, detail, command: null }];
}

function checkOf(lane: Lane, oneRuns: boolean): Check {
  const { harness: name, enabled, fuel, problem, exposure } = lane;
  if (!problem) {
    const detail = [`${versionOf(lane)}, ${fuel === 'hub' ? 'on hub fuel' : 'logged in'}.`, exposure];
    return { name, ok: true, detail: detail.filter(Boolean).join(' '), command: null };
  }
  if (oneRuns && !enabled) return { name, ok: true, detail: 'Switched off.', command: null };
  return { name, ok: oneRuns, detail: problem.message, command: problem.command };
}
