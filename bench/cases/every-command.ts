import { join } from 'node:path';
import type { Command } from 'commander';
import { wholeProgram } from '../../src/cli/program.ts';
import { writeLogin } from '../../src/home/login.ts';
import { homeAt } from '../../src/home/paths.ts';
import { type Scratch, startScratch } from '../../test/kit/stack.ts';
import type { Figure } from '../figure.ts';
import { compare, faultOf, type Timings } from '../sweep/compare.ts';
import { deviceLines, hubLines, type Line } from '../sweep/lines.ts';
import { onStage, type Stage } from '../sweep/stage.ts';
import { withStack } from '../with-stack.ts';

const REASONS = {
  'it runs until it is stopped; see the `start`, `terminal` and `bridge` cases': 'up,hub,start,terminal,watch,mcp',
  'it starts a device again; see the `start` case': 'restart',
  'it waits for a person to approve': 'join',
  'it needs a package registry': 'update,harness install',
  "it needs the system's service manager": 'service uninstall,service status,service run',
  "it reads a harness's own sessions; see the `history` case": 'history show,history resume',
  'it hashes a password, slowly by design': 'login,member password',
  'it runs each harness': 'doctor,mcp install,mcp uninstall',
  'it waits for a harness': 'ask,stop',
  'it copies all the data': 'backup',
  'it writes all the data, for minutes if that is large': 'restore',
};

export async function measure(): Promise<Figure[]> {
  const names = namesIn(await wholeProgram());
  const small = await onStage('small', (stage) => timeOnHub(stage, names, []));
  const large = await onStage('large', (stage) => timeOnHub(stage, names, ['restore']));
  await withStack((stack, folder) => timeLines(stack, deviceLines(folder), names, small));
  const excused = Object.entries(REASONS).flatMap(([reason, list]) =>
    list.split(',').map((name) => [`gangway ${name}`, reason]),
  );
  return compare({ names, small, large, atMost: 400, excused: Object.fromEntries(excused) });
}

/** A group counts only if it does something by itself, which Commander tells in no public way. */
function namesIn(command: Command, path = 'gangway'): string[] {
  const below = command.commands.flatMap((child) => namesIn(child, `${path} ${child.name()}`));
  return below.length === 0 || Reflect.get(command, '_actionHandler') ? [path, ...below] : below;
}

async function timeOnHub(stage: Stage, names: string[], skipped: string[]): Promise<Timings> {
  const timings: Timings = new Map();
  const scratch = await startScratch();
  const { hub, people } = stage;
  try {
    for (const [who, lines] of hubLines(stage, scratch.folder())) {
      const home = homeAt(join(scratch.folder(), 'home'));
      writeLogin(home, { url: hub.url, token: who === 'owner' ? hub.token : people[who].token });
      // These two open a hub's files themselves.
      const roots: Record<string, string> = { backup: hub.home.root, restore: join(scratch.folder(), 'home') };
      const cli: Scratch['cli'] = (args, options) =>
        scratch.cli(args, { ...options, env: { GANGWAY_HOME: roots[args[0]] ?? home.root } });
      const wanted = lines.filter((line) => !skipped.includes(String(line).split(' ')[0]));
      await timeLines({ cli }, wanted, names, timings);
    }
    return timings;
  } finally {
    await scratch.close();
  }
}

/** Once each, from the start of the process to its end, since most change something. */
async function timeLines({ cli }: Pick<Scratch, 'cli'>, lines: Line[], names: string[], timings: Timings) {
  for (const line of lines) {
    const [words, stdin] = (typeof line === 'string' ? line : await line()).split(' < ');
    const name = names.findLast((one) => `gangway ${words} `.startsWith(`${one} `));
    if (!name) throw new Error(`\`gangway ${words}\` is no command. Mend it in bench/sweep/lines.ts.`);
    const args = [...words.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
    const start = performance.now();
    const { code, stdout, stderr } = await cli(args, { stdin });
    const timing = { ms: performance.now() - start, bytes: Buffer.byteLength(stdout) };
    timings.set(name, code === 0 ? timing : faultOf(stderr || stdout));
  }
}
