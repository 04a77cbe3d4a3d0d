import type { Command } from 'commander';
import { chooseWorkspace, chosenWorkspace } from '../../home/login.ts';
import { findHome } from '../../home/paths.ts';
import type { Call } from '../../protocol/client.ts';
import { Failure } from '../../protocol/failure.ts';
import type { Workspace } from '../../protocol/views.ts';
import { type JsonFlag, jsonOption, shareExamples } from '../help.ts';
import { connectHub } from '../hub-client.ts';
import { insist } from '../insist.ts';
import { printNote, report, table } from '../output.ts';

export function define(command: Command): void {
  command.description('list, add, choose, rename and leave workspaces');
  command
    .command('list')
    .description('list your workspaces')
    .addOption(jsonOption('print {workspaces, current}'))
    .action(list);
  const named = (name: string, description: string) =>
    command
      .command(name)
      .description(description)
      .argument('<NAME>', "the workspace's name")
      .addOption(jsonOption('print {id, name, role}'));
  named('add', 'add a workspace, as its owner').action(add);
  named('use', 'have later commands work in it; GANGWAY_WORKSPACE overrides this').action(use);
  named('rename', 'rename it, as an admin').argument('<NEW>', 'its new name').action(rename);
  named('leave', 'leave it; the agents on your devices are removed from it')
    .option('-y, --yes', 'do not ask')
    .action(leave);
  shareExamples(
    command,
    'gangway workspace list',
    'gangway workspace add Lab',
    'gangway workspace use Lab',
    'gangway workspace rename Lab Research',
    'gangway workspace leave Research',
    'GANGWAY_WORKSPACE=Lab gangway agent list',
  );
}

const connect = async (): Promise<Call> => (await connectHub(findHome(process.env))).call;

const isCalled = (ref: string) => (workspace: Workspace) =>
  workspace.id === ref || workspace.name.toLowerCase() === ref.toLowerCase();

async function find(call: Call, ref: string): Promise<Workspace> {
  const [workspace, another] = (await call('GET /me', {})).workspaces.filter(isCalled(ref));
  if (!workspace) throw new Failure('not_found', `You are in no workspace ${ref}. See \`gangway workspace list\`.`);
  if (another) throw new Failure('ambiguous', `Several are named "${ref}". Use an id from \`gangway workspace list\`.`);
  return workspace;
}

async function list(options: JsonFlag): Promise<void> {
  const { workspaces } = await (await connect())('GET /me', {});
  const chosen = chosenWorkspace(findHome(process.env), process.env);
  const current = (chosen ? workspaces.find(isCalled(chosen)) : workspaces[0])?.id ?? null;
  const rows = workspaces.map(({ id, name, role }) => [id === current ? '*' : '', name, role, id]);
  const none = 'You are in no workspace. Ask an admin for an invitation.';
  report(options, { workspaces, current }, rows.length > 0 ? table([['', 'NAME', 'ROLE', 'ID'], ...rows]) : none);
  if (chosen && !current) printNote(`You are not in the chosen one, ${chosen}. Run \`gangway workspace use NAME\`.`);
}

async function add(name: string, options: JsonFlag): Promise<void> {
  const added = await (await connect())('POST /workspaces', { body: { name } });
  report(options, added, `Added ${added.name}. To work in it: gangway workspace use ${added.id}`);
}

async function use(ref: string, options: JsonFlag): Promise<void> {
  const workspace = await find(await connect(), ref);
  chooseWorkspace(findHome(process.env), workspace.id);
  report(options, workspace, `Commands now work in ${workspace.name}.`);
  if (process.env.GANGWAY_WORKSPACE) printNote('GANGWAY_WORKSPACE is set, and overrides this. Unset it.');
}

async function rename(ref: string, name: string, options: JsonFlag): Promise<void> {
  const call = await connect();
  const renamed = await call('PATCH /workspaces/:id', { id: (await find(call, ref)).id, body: { name } });
  report(options, renamed, `Renamed it to ${renamed.name}.`);
}

async function leave(ref: string, options: JsonFlag & { yes?: true }): Promise<void> {
  const [home, call] = [findHome(process.env), await connect()];
  const workspace = await find(call, ref);
  await insist(options, `Leave ${workspace.name}, and remove the agents on your devices from it?`);
  await call('POST /workspaces/:id/leave', { id: workspace.id });
  if (chosenWorkspace(home, {}) === workspace.id) chooseWorkspace(home, null);
  report(options, workspace, `Left ${workspace.name}.`);
}
