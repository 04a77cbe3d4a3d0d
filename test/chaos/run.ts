// npm run chaos -- [--turns N] [--seed S] [--real] [--replicas N]. docs/faults.md has the method.
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { median } from '../../bench/sampling.ts';
import { privateBuild } from '../../scripts/private-build.ts';
import { runChaos } from './chaos.ts';
import { violationsOf } from './verdict.ts';

const { values } = parseArgs({
  options: {
    turns: { type: 'string' },
    seed: { type: 'string' },
    real: { type: 'boolean' },
    replicas: { type: 'string' },
  },
});
const turns = Number(values.turns ?? 1_000);
const seed = Number(values.seed ?? randomInt(1_000_000));
const replicas = values.replicas === undefined ? undefined : Number(values.replicas);
if (
  [turns, replicas ?? 1].some((n) => !Number.isInteger(n) || n < 1) ||
  !Number.isInteger(seed) ||
  process.platform !== 'linux'
) {
  console.error(
    'Usage, on Linux: npm run chaos -- [--turns N] [--seed S] [--real] [--replicas N], with whole numbers.',
  );
  process.exit(2);
}

function tally(names: string[], separator = ', '): string {
  const counts = [...new Set(names)].sort().map((name) => `${names.filter((one) => one === name).length} ${name}`);
  return counts.join(separator) || 'none';
}

console.log(`${turns} turns, seed ${seed}, ${values.real ? 'the real Claude Code' : 'a fake harness'}`);
if (replicas) console.log(`${replicas} replicas on PostgreSQL, behind nginx`);
const stop = new AbortController();
process.once('SIGINT', () => stop.abort());
setTimeout(() => stop.abort(), 60_000 + turns * (values.real ? 5_000 : replicas ? 2_000 : 600)).unref();
const removeBuild = await privateBuild({ web: false });
const startedAt = performance.now();
const { evidence, faults, returns, processesLeft } = await runChaos({
  turns,
  seed,
  real: values.real,
  replicas,
  signal: stop.signal,
}).finally(removeBuild);

const broken = evidence
  .map((one) => ({ ...one, violations: violationsOf(one) }))
  .filter((one) => one.violations.length);
const count = (kind: string) => broken.filter(({ violations }) => violations.some((one) => one.kind === kind)).length;
const ended = evidence.flatMap((one) => one.turns);
const reasons = ended.flatMap(({ status, reason }) => (status === 'done' ? [] : `${status}: ${reason?.slice(0, 100)}`));
const times = `median ${Math.round(median(returns))} ms, worst ${Math.round(Math.max(...returns))} ms`;

for (const one of broken.slice(0, 10)) console.log(JSON.stringify(one));
console.log(`Posted: ${evidence.length} in ${Math.round((performance.now() - startedAt) / 1000)} s`);
console.log(`Turns: ${tally(ended.map(({ status }) => status))}`);
if (reasons.length > 0) console.log(`  ${tally(reasons, '\n  ')}`);
console.log(`Commands and hub tools run: ${evidence.reduce((sum, { effects }) => sum + effects, 0)}`);
console.log(`Faults: ${tally(faults)}`);
if (returns.length > 0) console.log(`From the hub's return to the next token: ${times} (target 2000 ms)`);
console.log(
  `${count('lost')} lost, ${count('doubled')} doubled, ${count('stuck')} stuck, ${processesLeft} processes left`,
);
if (evidence.length < turns) console.log(`It stopped ${turns - evidence.length} turns early.`);
process.exitCode = broken.length > 0 || processesLeft > 0 || evidence.length < turns ? 1 : 0;
