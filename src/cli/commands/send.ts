import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { findHome } from '../../home/paths.ts';
import { expandHome } from '../../process/folders.ts';
import { Failure } from '../../protocol/failure.ts';
import { clip, sizeText } from '../../protocol/text.ts';
import { untilReached } from '../ask/retry.ts';
import { examples, type JsonFlag, jsonOption } from '../help.ts';
import { connectHub, type HubClient } from '../hub-client.ts';
import { printError, printNote, report, table } from '../output.ts';
import { follow } from '../send/follow.ts';
import { detailText, outcomeText } from '../send/text.ts';

interface Options extends JsonFlag {
  to?: string;
  from?: string;
  wait: boolean;
  list?: true;
  before?: string;
  cancel?: string;
}

export function define(command: Command): void {
  command
    .description('send a file to another of your devices')
    .argument('[FILE]', 'in a folder that its device allows')
    .option('--to <DEVICE>', 'the device that receives it')
    .option('--from <DEVICE>', 'the device that has it, if not this one')
    .option('--no-wait', 'only start it')
    .addOption(new Option('--list', 'list your transfers, newest first').conflicts(['to', 'from', 'cancel']))
    .addOption(new Option('--before <ID>', 'list only those older than this one').implies({ list: true }))
    .addOption(new Option('--cancel <ID>', 'cancel a transfer').conflicts(['to', 'from']))
    .addOption(jsonOption('print the transfer; with --list, {transfers, next}'))
    .addHelpText(
      'after',
      examples(
        'gangway send build.zip --to desktop',
        "gangway send '~/app/core.dump' --from server --to laptop",
        'gangway send --list',
      ),
    )
    .action(run);
}

async function run(file: string | undefined, options: Options): Promise<void> {
  const { to, cancel } = options;
  const connect = () => connectHub(findHome(process.env));
  if (file && to) return send(await connect(), file, to, options);
  if (!file && options.list) return list(await connect(), options);
  if (file || !cancel) throw new Failure('usage', 'Give FILE and --to DEVICE, or --list, or --cancel ID.');
  const transfer = await (await connect()).call('POST /transfers/:id/cancel', { id: cancel });
  report(options, transfer, outcomeText(transfer));
}

async function send(hub: HubClient, file: string, to: string, options: Options): Promise<void> {
  const from = options.from ?? (await hub.localDevice());
  if (!from)
    throw new Failure(
      'no_device',
      'No device is linked from this computer. Run `gangway start`, or add --from DEVICE.',
    );
  const request = {
    body: { from, to, path: options.from ? file : resolve(expandHome(file)) },
    idempotencyKey: randomUUID(),
  };
  const start = () => untilReached(() => hub.call('POST /transfers', request), printNote);
  const transfer = await (options.wait ? follow(hub, start) : start());
  const text = outcomeText(transfer);
  const failed = transfer.state === 'failed' || transfer.state === 'cancelled';
  if (options.json || !failed) report(options, transfer, text);
  if (!failed) return;
  printError(text);
  process.exitCode ||= 1;
}

async function list({ call }: HubClient, { json, before }: Options): Promise<void> {
  const { transfers, next } = await call('GET /transfers', { query: { before } });
  const rows = transfers.map((transfer) => {
    const { name, size, from, to, state, id } = transfer;
    return [clip(name, 40), size === null ? '' : sizeText(size), from.name, to.name, state, id, detailText(transfer)];
  });
  const head = ['FILE', 'SIZE', 'FROM', 'TO', 'STATE', 'ID', ''];
  report({ json }, { transfers, next }, rows.length > 0 ? table([head, ...rows]) : 'There are no transfers.');
  if (next && !json) printNote(`There are older ones. Add --before ${next}.`);
}
