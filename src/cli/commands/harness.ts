import { Argument, type Command } from 'commander';
import { type Located, WHEREABOUTS } from '../../harness/locate.ts';
import { findHome } from '../../home/paths.ts';
import { factsOf } from '../../protocol/harnesses.ts';
import type { Lane } from '../../protocol/lanes.ts';
import { installHarness } from '../harness/install.ts';
import { examples, type JsonFlag, jsonOption } from '../help.ts';
import { localLanes } from '../lanes/local.ts';
import { describeMend } from '../lanes/text.ts';
import { printNote, report } from '../output.ts';

const PROGRESS_MS = 5_000;
const ENDINGS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

export function define(command: Command): void {
  const onNpm = Object.entries(WHEREABOUTS).flatMap(([id, { npm }]) => (npm ? id : []));
  command.description('install a harness').addHelpText('after', examples('gangway harness install codex'));
  command
    .command('install')
    .description("put the vendor's own npm package, at the tested version, under GANGWAY_HOME")
    .addArgument(new Argument('<NAME>').choices(onNpm))
    .addOption(jsonOption('print {harness, version, path, lane}'))
    .addHelpText('after', examples('gangway harness install codex'))
    .action(install);
}

async function install(id: Located, options: JsonFlag): Promise<void> {
  const home = findHome(process.env);
  const { name = '', version = '' } = WHEREABOUTS[id].npm ?? {};
  const note = (text: string) => options.json || printNote(text);
  note(`Fetching ${name}@${version} with npm. It may be some hundred MB.`);
  const startedAt = performance.now();
  const seconds = () => Math.round((performance.now() - startedAt) / 1000);
  const progress = setInterval(() => note(`Still fetching, after ${seconds()} s.`), PROGRESS_MS);
  const interrupted = new AbortController();
  const interrupt = () => interrupted.abort();
  for (const signal of ENDINGS) process.on(signal, interrupt);
  const path = await installHarness(home, { id, name, version }, interrupted.signal).finally(() => {
    clearInterval(progress);
    for (const signal of ENDINGS) process.off(signal, interrupt);
  });

  const lane = (await localLanes(home, { again: true })).lanes.find(({ harness }) => harness === id);
  const lines = [`Installed ${factsOf(id).label} ${version} in ${path}.`, ...(lane ? nextSteps(lane) : [])];
  report(options, { harness: id, version, path, lane }, lines.join('\n'));
}

function nextSteps({ harness, source, version, problem }: Lane): string[] {
  return [
    ...(source === 'own' ? [`Your own install (${version}) is the one that runs; this one stands by.`] : []),
    problem ? describeMend(problem) : `It is ready. Try: gangway agent add NAME --harness ${harness}`,
  ];
}
