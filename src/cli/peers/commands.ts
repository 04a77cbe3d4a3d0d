import type { Command } from 'commander';
import { findHome } from '../../home/paths.ts';
import { newId } from '../../home/tokens.ts';
import { MAIL_STATES, partyName } from '../../protocol/peer-words.ts';
import type { Mail } from '../../protocol/peers.ts';
import { examples, type JsonFlag, jsonOption } from '../help.ts';
import { connectHub } from '../hub-client.ts';
import { localTime } from '../local-time.ts';
import { report, table } from '../output.ts';

interface MailOptions extends JsonFlag {
  subAgent?: string;
  before?: string;
}

export function definePeers(parent: Command): void {
  parent
    .command('peers')
    .description('list the sessions that you run by hand, and that are connected')
    .option('--all', 'also those that are absent')
    .addOption(jsonOption('print {peers, more}'))
    .addHelpText('after', examples('gangway mcp peers --all'))
    .action(listPeers);
  parent
    .command('mail')
    .description("write to one of your sessions, or show that session's mail")
    .argument('<SESSION>', 'its name, id or key')
    .argument('[TEXT]', 'what to send')
    .option('--sub-agent <KEY>', 'for that sub-agent of the session')
    .option('--before <ID>', 'show the mail that is older than this one')
    .addOption(jsonOption('print the sent mail, or {peer, mail, next, questions}'))
    .addHelpText('after', examples('gangway mcp mail codex-shop "Leave the schema"', 'gangway mcp mail codex-shop'))
    .action((to: string, text: string | undefined, options: MailOptions) =>
      text === undefined ? showMail(to, options) : sendMail(to, text, options),
    );
}

async function listPeers(options: JsonFlag & { all?: true }): Promise<void> {
  const { call } = await connectHub(findHome(process.env));
  const answer = await call('GET /peers', { query: { state: options.all ? 'all' : 'connected', limit: 100 } });
  const rows = answer.peers.map(({ name, device, connected, seenAt, unread, folder }) => {
    const absent = seenAt === null ? 'never connected' : `seen ${localTime(seenAt)}`;
    return [name, device.name, connected ? 'connected' : absent, String(unread), folder ?? ''];
  });
  const text = rows.length
    ? table([['NAME', 'DEVICE', 'STATE', 'UNREAD', 'FOLDER'], ...rows])
    : 'No session is connected. Run `gangway mcp install`, and then start a harness.';
  report(options, answer, answer.more ? `${text}\nThese are the latest ${rows.length}.` : text);
}

async function sendMail(to: string, text: string, options: MailOptions): Promise<void> {
  const { call } = await connectHub(findHome(process.env));
  const body = { to, text, subAgent: options.subAgent };
  const mail = await call('POST /mail', { body, idempotencyKey: newId('key') });
  const when = mail.connected ? 'it next checks its mail' : 'it connects and checks its mail';
  report(options, mail, `Stored for ${partyName(mail.to)}, which reads it when ${when}.`);
}

async function showMail(peer: string, options: MailOptions): Promise<void> {
  const { call } = await connectHub(findHome(process.env));
  const answer = await call('GET /mail', { query: { peer, subAgent: options.subAgent, before: options.before } });
  const older = answer.next ? [`For older mail, add --before ${answer.next}`] : [];
  report(options, answer, [...older, ...answer.mail.toReversed().map(describe)].join('\n\n') || 'It has no mail.');
}

/** Every line of the text is indented, so none can pass for a heading. */
function describe({ from, to, text, state, createdAt }: Mail): string {
  const heading = `${localTime(createdAt)}  ${partyName(from)} to ${partyName(to)}  (${MAIL_STATES[state]})`;
  return [heading, ...text.split('\n')].join('\n  ');
}
