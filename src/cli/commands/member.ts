import { Argument, type Command, Option } from 'commander';
import { findHome } from '../../home/paths.ts';
import { allMembers } from '../../protocol/all-members.ts';
import { dayText } from '../../protocol/days.ts';
import { Failure } from '../../protocol/failure.ts';
import { ROLES, type Role } from '../../protocol/roles.ts';
import { type JsonFlag, jsonOption, shareExamples, wholeNumber } from '../help.ts';
import { connectHub } from '../hub-client.ts';
import { insist } from '../insist.ts';
import { noteIfLocal } from '../local-link.ts';
import { printNote, report, table } from '../output.ts';
import { readAnswers } from '../read-answers.ts';

export function define(command: Command): void {
  command.description("invite people, and manage a workspace's members");
  const sub = (name: string, description: string, json: string) =>
    command
      .command(name)
      .description(description)
      .addOption(jsonOption(`print ${json}`));
  sub('list', 'list the members and, for admins, the open invitations', '{members, invitations}').action(list);
  sub('invite', 'make a link that lets one person in', '{id, url, expiresAt}')
    .addOption(new Option('--role <ROLE>', 'what they become').choices(ROLES).default('member'))
    .option('--days <N>', 'how long it is good, up to 30', wholeNumber(1, 30), 7)
    .action(invite);
  sub('revoke', 'end an open invitation', '{revoked}').argument('<ID>', 'from `gangway member list`').action(revoke);
  sub('role', "change a member's role", 'the member')
    .argument('<USERNAME>')
    .addArgument(new Argument('<ROLE>').choices(ROLES))
    .action(role);
  sub('remove', 'remove a member, with their turns and the agents on their devices', '{removed}')
    .argument('<USERNAME>')
    .option('-y, --yes', 'do not ask')
    .action(remove);
  sub('reset', 'make a link with which a member sets a new password', '{url, expiresAt}')
    .argument('<USERNAME>')
    .action(reset);
  sub('password', 'set your own password, from a hidden prompt or standard input', '{username}').action(password);
  shareExamples(
    command,
    'gangway member list',
    'gangway member invite --role admin --days 2',
    'gangway member revoke ID',
    'gangway member role ann member',
    'gangway member remove ann',
    'gangway member reset ann',
    'gangway member password',
  );
}

const connect = () => connectHub(findHome(process.env));

async function list(options: JsonFlag): Promise<void> {
  const { call } = await connect();
  const [members, { person }] = await Promise.all([allMembers(call), call('GET /me', {})]);
  const isAdmin = members.some(({ id, role }) => id === person.id && role !== 'member');
  const invitations = isAdmin ? (await call('GET /invitations', {})).invitations : [];
  const people = members.map(({ username, name, role, joinedAt }) => [username, name, role, dayText(joinedAt)]);
  const open = invitations.map(({ id, role, by, expiresAt }) => [id, role, by.name, dayText(expiresAt)]);
  const tables = [table([['USERNAME', 'NAME', 'ROLE', 'JOINED'], ...people])];
  if (open.length > 0) tables.push(table([['INVITATION', 'ROLE', 'BY', 'EXPIRES'], ...open]));
  report(options, { members, invitations }, tables.join('\n\n'));
}

async function invite(options: JsonFlag & { role: Role; days: number }): Promise<void> {
  const made = await (await connect()).call('POST /invitations', {
    body: { role: options.role, days: options.days },
  });
  report(options, made, made.url);
  if (options.json) return;
  printNote(`Good once, until ${dayText(made.expiresAt)}. To end it: gangway member revoke ${made.id}`);
  noteIfLocal(made.url, 'gangway member invite');
}

async function revoke(id: string, options: JsonFlag): Promise<void> {
  await (await connect()).call('DELETE /invitations/:id', { id });
  report(options, { revoked: id }, `Revoked ${id}.`);
}

async function role(id: string, role: Role, options: JsonFlag): Promise<void> {
  const member = await (await connect()).call('PATCH /members/:id', { id, body: { role } });
  report(options, member, `The role of @${member.username} is now ${role}.`);
}

async function remove(id: string, options: JsonFlag & { yes?: true }): Promise<void> {
  const { call } = await connect();
  await insist(options, `Remove ${id}, stop their turns, and remove the agents on their devices?`);
  await call('DELETE /members/:id', { id });
  report(options, { removed: id }, `Removed ${id}.`);
}

async function reset(id: string, options: JsonFlag): Promise<void> {
  const made = await (await connect()).call('POST /members/:id/reset', { id, body: {} });
  report(options, made, made.url);
  if (!options.json)
    printNote('Good once, for a day. Using it ends their sessions and tokens, and unpairs their devices.');
}

async function password(options: JsonFlag): Promise<void> {
  const { call, isRemote } = await connect();
  const { username } = await call('GET /profile', {});
  const questions = [
    ...(isRemote ? ['Current password'] : []),
    'New password',
    ...(process.stdin.isTTY ? ['New password again'] : []),
  ];
  const answers = await readAnswers(questions);
  const current = isRemote ? answers.shift() : undefined;
  const [password = '', again = password] = answers;
  if (again !== password) throw new Failure('mismatch', 'The two passwords differ. Try again.');
  await call('PUT /password', { body: { current, password } });
  report(options, { username }, `Set the password of @${username}, and ended your other sessions.`);
}
