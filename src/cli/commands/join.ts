import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import * as z from 'zod';
import { editConfig, readConfig } from '../../device/config/config-file.ts';
import { readJsonFile } from '../../device/config/json-file.ts';
import { checkHubUrl, readAnswer, requestHub } from '../../home/hub-http.ts';
import { findHome } from '../../home/paths.ts';
import { digest, newToken } from '../../home/tokens.ts';
import { createCall } from '../../protocol/client.ts';
import { codeOf, Failure } from '../../protocol/failure.ts';
import { confirmedPin } from '../confirm-pin.ts';
import { adopt, refuseUnderUp } from '../device-home.ts';
import { examples, type JsonFlag, jsonOption } from '../help.ts';
import { localLanes } from '../lanes/local.ts';
import { describeFound } from '../lanes/text.ts';
import { mdnsIsOn } from '../listen-flags.ts';
import { report } from '../output.ts';

const RETRY_MS = 1_000;
const RETRIES = 60;

interface Options extends JsonFlag {
  url?: string;
  workspace?: string;
  label: string;
  pin?: string;
}

export function define(command: Command): void {
  command
    .description('connect this computer to a hub, with a short code that someone approves in the app')
    .option('--url <U>', "the hub's address; without it, list the hubs on the local network")
    .option('--workspace <W>', 'only a member of this workspace can approve')
    .addOption(new Option('--label <LABEL>', 'what the device is called').default(hostname(), 'its host name'))
    .option('--pin <KEY>', 'for a hub with a certificate of its own: its key, from `gangway status` there')
    .addOption(
      jsonOption(
        'print {code, approveUrl}, and once approved {paired, url, label, owner, lanes}; without --url, {hubs}',
      ),
    )
    .addHelpText('after', examples('gangway join --url https://gangway.example.com', 'gangway join'))
    .action(join);
}

async function join(options: Options, command: Command): Promise<void> {
  const home = findHome(process.env);
  if (options.url === undefined && !mdnsIsOn()) command.error('give --url: with GANGWAY_MDNS=off no hub is looked for');
  const chosen = options.url ?? (await (await import('../pick-hub.ts')).pickHub(options));
  if (chosen === undefined) return;
  const url = checkHubUrl(chosen);
  await refuseUnderUp(home);
  const pairing = { url, token: newToken('device'), pin: options.pin ?? (await confirmedPin(url)) };
  const call = createCall(async (outgoing) => readAnswer(await requestHub(pairing, outgoing)));
  const { label, workspace } = options;
  const body = {
    label,
    workspace,
    platform: process.platform,
    slots: readConfig(home).slots,
    tokenHash: digest(pairing.token),
  };
  const asked = await call('POST /joins', { body });
  report(options, asked, `Your code is ${asked.code}. Approve it within ten minutes, at ${asked.approveUrl}`);

  for (let failures = 0; ; ) {
    const answer = await call('POST /joins/wait', { body: { token: pairing.token } }).catch((error) =>
      codeOf(error) === 'unreachable' && ++failures < RETRIES ? sleep(RETRY_MS) : Promise.reject(error),
    );
    if (answer?.state === 'gone')
      throw new Failure('refused', 'The code was refused, or has expired. Run `gangway join` again.');
    if (answer?.state !== 'approved') continue;
    if (!('lanesOnline' in readJsonFile(home.config, z.looseObject({ lanesOnline: z.boolean().optional() }))))
      editConfig(home, ['lanesOnline'], false);
    const next = await adopt(home, pairing);
    const { lanes } = await localLanes(home);
    report(
      options,
      { paired: true, url, label: answer.label, owner: answer.owner, lanes },
      `Joined ${url} as ${answer.label}, owned by ${answer.owner}. ${next}\n${describeFound(lanes)}`,
    );
    return;
  }
}
