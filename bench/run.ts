// npm run bench -- [CASE...] [--json]. Each file in cases/ is a case.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { privateBuild } from '../scripts/private-build.ts';
import { CLAUDE_BINARY } from '../test/kit/harness-env.ts';
import { type Case, type Figure, isMet, rowOf } from './figure.ts';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { json: { type: 'boolean' } } });
const cases = readdirSync(new URL('cases', import.meta.url)).map((file) => basename(file, '.ts'));
const unknown = positionals.find((name) => !cases.includes(name));
if (unknown) {
  console.error(`There is no case "${unknown}". Choose from: ${cases.join(', ')}.`);
  process.exit(2);
}

const machine = {
  processor: cpus()[0]?.model.trim(),
  cores: availableParallelism(),
  load: loadavg()[0],
  node: process.versions.node,
  claudeCode: execFileSync(CLAUDE_BINARY, ['--version'], { env: {}, encoding: 'utf8' }).split(' ')[0],
};
const figures: Figure[] = [];
const removeBuild = await privateBuild({ web: true });
try {
  for (const name of positionals.length > 0 ? positionals : cases) {
    const { measure, onRequest }: Case = await import(`./cases/${name}.ts`);
    const skipped = onRequest && positionals.length === 0;
    console.error(skipped ? `Skipping ${name}: run it with \`npm run bench -- ${name}\`` : `Measuring ${name}`);
    if (!skipped) figures.push(...(await measure()));
  }
} finally {
  removeBuild();
}
const isMissed = (figure: Figure) => isMet(figure) === false;
figures.sort((a, b) => Number(isMissed(b)) - Number(isMissed(a)));

if (values.json) {
  console.log(JSON.stringify({ machine, figures: figures.map((figure) => ({ ...figure, met: isMet(figure) })) }));
} else {
  const { processor, cores, load, node, claudeCode } = machine;
  console.log(`\n${processor}, ${cores} cores, load ${load}; Node ${node}; Claude Code ${claudeCode}\n`);
  const head = ['Measure', 'Gangway', 'Reference', 'Compared', 'At most', 'Target', 'Note'];
  for (const row of [head, head.map(() => '---'), ...figures.map(rowOf)]) console.log(`| ${row.join(' | ')} |`);
}
if (figures.some(isMissed)) process.exitCode = 1;
