import { setTimeout as pause } from 'node:timers/promises';
import type { Command } from 'commander';
import { readConfig } from '../../device/config/config-file.ts';
import { harnessOf } from '../../device/transcripts/harness.ts';
import { journaledTurns } from '../../device/transcripts/recent.ts';
import { journalPath } from '../../device/turns/journal.ts';
import { findHome, type Home } from '../../home/paths.ts';
import { Failure } from '../../protocol/failure.ts';
import { KNOWN_HARNESSES } from '../../protocol/harnesses.ts';
import { examples, type JsonFlag, jsonOption } from '../help.ts';
import { printJson, printNote } from '../output.ts';
import { POLL_MS } from '../transcript/follow.ts';
import { Printer } from '../transcript/printer.ts';

export function define(command: Command): void {
  command
    .description("follow this device's newest turn step by step, to its end; waits for one if there is none")
    .argument('[HARNESS]', 'only a turn of this harness')
    .addOption(jsonOption('print {type: "log", turn, path}, then its items, one a line'))
    .addHelpText('after', examples('gangway watch', 'gangway watch codex'))
    .action(watch);
}

async function watch(harness: string | undefined, { json }: JsonFlag): Promise<void> {
  const home = findHome(process.env);
  if (harness !== undefined) refuseUnknown(home, harness);
  const turn = await newestTurn(home.journals, harness);
  const path = journalPath(home.journals, turn);
  if (json) printJson({ turn, type: 'log', path });
  else printNote(`Log: ${path}`);
  const printer = new Printer(home.journals, turn, Boolean(json));
  for (await printer.catchUp(); !printer.ended && !printer.unread; await printer.catchUp()) await pause(POLL_MS);
}

function refuseUnknown(home: Home, harness: string): void {
  const names = [...KNOWN_HARNESSES, ...Object.keys(readConfig(home).acp)];
  if (!names.includes(harness))
    throw new Failure('usage', `There is no harness "${harness}". Give one of: ${names.join(', ')}.`);
}

async function newestTurn(folder: string, harness: string | undefined): Promise<string> {
  const others = new Set<string>();
  for (let first = true; ; first = false) {
    for (const turn of await journaledTurns(folder)) {
      if (others.has(turn)) continue;
      const own = harness && (await harnessOf(folder, turn));
      if (own === harness) return turn;
      if (own !== undefined) others.add(turn);
    }
    if (first) printNote(`Waiting for a turn${harness ? ` of ${harness}` : ''}.`);
    await pause(POLL_MS);
  }
}
