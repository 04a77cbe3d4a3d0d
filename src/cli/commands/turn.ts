import type { Command } from 'commander';
import { findHome } from '../../home/paths.ts';
import { type JsonFlag, jsonOption, shareExamples } from '../help.ts';
import { connectHub } from '../hub-client.ts';
import { report } from '../output.ts';

export function define(command: Command): void {
  command.description('look at, stop or retry one turn');
  command
    .command('show')
    .description('show its status and reply')
    .argument('<ID>')
    .addOption(jsonOption('print the turn'))
    .action(show);
  command.command('stop').description('stop it').argument('<ID>').addOption(jsonOption('print {stopped}')).action(stop);
  command
    .command('retry')
    .description('ask again what it was asked')
    .argument('<ID>')
    .addOption(jsonOption('print {turn, conversation}'))
    .action(retry);
  shareExamples(command, 'gangway turn show ID', 'gangway turn stop ID', 'gangway turn retry ID');
}

async function show(id: string, options: JsonFlag): Promise<void> {
  const turn = await (await connectHub(findHome(process.env))).call('GET /turns/:id', { id });
  const heading = `@${turn.agent.name}, for ${turn.requester.name}: ${turn.status}`;
  report(options, turn, [heading, turn.reason, turn.reply].filter(Boolean).join('\n'));
}

async function stop(id: string, options: JsonFlag): Promise<void> {
  await (await connectHub(findHome(process.env))).call('POST /turns/:id/stop', { id });
  report(options, { stopped: id }, `Stopping ${id}.`);
}

async function retry(id: string, options: JsonFlag): Promise<void> {
  const asked = await (await connectHub(findHome(process.env))).call('POST /turns/:id/retry', { id });
  report(options, asked, `Asked again. \`gangway turn show ${asked.turn}\` has the reply.`);
}
