import { type Command, Option } from 'commander';
import { findHome } from '../../home/paths.ts';
import { Failure } from '../../protocol/failure.ts';
import { agentFor } from '../../protocol/fork.ts';
import { visible } from '../../protocol/text.ts';
import { localDeviceOf } from '../agent-folder.ts';
import { readMessage } from '../ask/input.ts';
import { Screen } from '../ask/screen.ts';
import { endingText, watchTurn } from '../ask/watch.ts';
import { confirm } from '../confirm.ts';
import { examples, type JsonFlag, jsonOption } from '../help.ts';
import { connectHub } from '../hub-client.ts';
import { printError, printJson, report } from '../output.ts';

interface Options extends JsonFlag {
  device?: string;
  agent?: string;
  newAgent?: string | true;
}

export function defineContinue(parent: Command): void {
  parent
    .command('continue')
    .description('carry a copy of a session on as a conversation that only you can read')
    .argument('<KEY>', 'the session, as `gangway history` lists it')
    .argument('[TEXT]', 'the first request, whose reply is streamed; - reads it from standard input')
    .option('--device <LABEL>', 'the device that has the session (default: this one)')
    .option('--agent <NAME>', "an agent there with the session's harness and folder (default: the first)")
    .addOption(new Option('--new-agent [NAME]', 'add such an agent').conflicts('agent'))
    .addOption(jsonOption('print {room, conversation, agent, turn}; with TEXT, turn events, one a line'))
    .addHelpText('after', examples('gangway history continue KEY "Now add the tests" --new-agent'))
    .action(run);
}

async function run(session: string, given: string | undefined, options: Options): Promise<void> {
  const text = given === undefined ? undefined : await readMessage(given);
  const hub = await connectHub(findHome(process.env));
  const id = options.device ?? (await localDeviceOf(hub))?.id;
  if (!id) throw new Failure('usage', 'This computer is not a device. Say which has the session (--device LABEL).');
  const plan = await hub.call('GET /devices/:id/continue', { id, query: { session } });

  let { agent, newAgent } = options;
  if (!agent && !newAgent && plan.agents.length === 0) {
    const question = `No agent fits. Add @${plan.suggestion}, a coding agent in ${visible(plan.folder)}?`;
    if (await confirm(question)) newAgent = true;
  }
  if (newAgent) {
    const body = agentFor(plan, newAgent === true ? plan.suggestion : newAgent);
    agent = (await hub.call('POST /agents', { body })).id;
  }
  const forked = await hub.call('POST /devices/:id/continue', { id, body: { session, agent, text } });
  const { conversation, turn } = forked;
  const { name } = forked.agent;
  const next = `To continue: gangway ask ${name} --conversation ${conversation}`;
  if (!turn) return report(options, forked, next);

  const screen = new Screen();
  const end = await watchTurn(hub, turn, {
    agent: name,
    json: options.json,
    show: (event) => (options.json ? printJson({ ...event, turn, conversation }) : screen.show(event)),
    note: screen.note,
  });
  if (!options.json) screen.note(next);
  if (end.status === 'done') return;
  printError(endingText('turn', end));
  process.exitCode = 1;
}
