import { createHash } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { findHome, type Home } from '../../home/paths.ts';
import { refuseSecondHub } from '../../hub/operations/database-name.ts';
import { Failure, messageOf } from '../../protocol/failure.ts';
import { postgresOf } from '../database-flag.ts';
import { HUB_SECRETS } from '../run/hub-secrets.ts';
import { keptEnvironment } from './environment.ts';
import { findSupervisor } from './installed.ts';
import { readService, readServices, type Service, type ServiceRole } from './record.ts';

export interface Plan {
  service: Service;
  /** The content of `service.file`. */
  text: string;
}

const COMMANDS = {
  up: () => import('../commands/up.ts'),
  hub: () => import('../commands/hub.ts'),
  device: () => import('../commands/start.ts'),
};
const READ_AT_START = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'SSL_CERT_DIR'];

/** What this home is set up for. */
export function usualRole(home: Home): ServiceRole {
  const [installed, another] = readServices(home);
  if (installed && !another) return installed.role;
  const [hub, paired] = [existsSync(home.hub), existsSync(home.pairing)];
  if (another || (hub && paired)) {
    throw new Failure(
      'usage',
      `${home.root} has a hub and a paired device. Name one: \`gangway service install hub\`.`,
    );
  }
  if (paired) return 'device';
  return hub && !existsSync(home.device) ? 'hub' : 'up';
}

/** Changes nothing. */
export async function planService(home: Home, role: ServiceRole, given: string[], user: boolean): Promise<Plan> {
  const supervisor = findSupervisor();
  const flags = await checkedFlags(role, given);
  const env = { ...earlierSecrets(home, role), ...(await keptEnvironment(home, role)) };
  // With the variables, it outlasts an install with other flags.
  for (let at = flags.indexOf('--database-url'); at >= 0; at = flags.indexOf('--database-url'))
    env.GANGWAY_DATABASE_URL = flags.splice(at, 2)[1] ?? '';
  if (role !== 'device' && !postgresOf(env)) refuseSecondHub(home);
  const mark = createHash('sha256').update(home.root).digest('hex').slice(0, 8);
  const name = home.root === findHome({}).root ? `gangway-${role}` : `gangway-${role}-${mark}`;
  const system = !user && process.getuid?.() === 0;
  const text = supervisor.render({
    name,
    system,
    command: [lastingNode(), join(import.meta.dirname, 'gangway.cjs'), 'service', 'run', role, home.root],
    env: Object.fromEntries(Object.entries(env).filter(([variable]) => READ_AT_START.includes(variable))),
  });
  return { service: { role, name, file: supervisor.fileOf(home, name, system), system, flags, env }, text };
}

/** They are seldom in the shell from which a service is installed again. */
function earlierSecrets(home: Home, role: ServiceRole): Record<string, string> {
  const env = readService(home, role)?.env ?? {};
  return Object.fromEntries(Object.entries(env).filter(([name]) => HUB_SECRETS.includes(name)));
}

/** Has the role's own command judge its flags now, not at each boot. A service has no folder, so paths become whole. */
async function checkedFlags(role: ServiceRole, given: string[]): Promise<string[]> {
  const command = new Command().exitOverride().configureOutput({ outputError() {} });
  (await COMMANDS[role]()).define(command);
  for (const child of command.commands) child.action(() => child.error(`a service cannot run ${child.name()}`));
  try {
    command.action(() => {}).parse(given, { from: 'user' });
  } catch (error) {
    const problem = messageOf(error).replace(/^error: |\.$/g, '');
    throw new Failure('usage', `${problem}. See \`gangway ${role === 'device' ? 'start' : role} --help\`.`);
  }
  if (command.opts().daemon || command.opts().detached) {
    throw new Failure('usage', 'A service is in the background already. Leave out --daemon.');
  }
  const takesPath = command.options.filter(({ flags }) => /<(FILE|DIR|F)>/.test(flags)).map(({ long }) => long);
  return given
    .flatMap((word) => /^(--[^=]+)=(.*)$/s.exec(word)?.slice(1) ?? word)
    .map((word, index, words) => (index > 0 && takesPath.includes(words[index - 1]) ? resolve(word) : word));
}

/** Homebrew removes a version's own folder when it upgrades Node, but keeps its link. */
function lastingNode(): string {
  const links = ['/opt/homebrew/bin/node', '/usr/local/bin/node', '/home/linuxbrew/.linuxbrew/bin/node'];
  return links.find((link) => existsSync(link) && realpathSync(link) === process.execPath) ?? process.execPath;
}
