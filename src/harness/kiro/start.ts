import { createHash } from 'node:crypto';
import { dirname, join } from 'node:path';
import { holdsCredentials } from '../../policy/credentials.ts';
import { isUnder } from '../../policy/paths.ts';
import { childEnvironment } from '../../process/environment.ts';
import type { Stamps } from '../../process/stamps.ts';
import { Failure } from '../../protocol/failure.ts';
import { HARNESSES } from '../../protocol/harnesses.ts';
import type { Start } from '../acp/preset.ts';
import type { SessionSpec } from '../driver.ts';
import { homeOf } from '../locate.ts';
import { linkLogin } from '../login-links.ts';
import { refuseSettings } from '../unasked/folder.ts';
import { mayUse, READERS } from '../unasked/rights.ts';
import { writeJson } from '../unasked/write-json.ts';
import { toolsFor } from './tools.ts';
import { VARIABLES } from './variables.ts';

export const LABEL = HARNESSES.kiro.label;
export const LOGIN = 'kiro-cli login';
export const LOGIN_MEND = `Run \`${LOGIN}\` on the device, or set KIRO_API_KEY there.`;

const STORE = 'data.sqlite3';

const HOSTS = [
  ...['us-east-1', 'eu-central-1'].flatMap((region) => [
    ...['runtime', 'management'].map((name) => `${name}.${region}.kiro.dev`),
    ...['q', 'oidc'].map((name) => `${name}.${region}.amazonaws.com`),
  ]),
  ...['codewhisperer.us-east-1.amazonaws.com', 'prod.us-east-1.auth.desktop.kiro.dev'],
];

/** Its settings, agents and sessions go to `folder`. Its login is kept elsewhere. */
export function ownVariables(folder: string): Record<string, string> {
  return { KIRO_HOME: folder, KIRO_DISABLE_TELEMETRY: '1', KIRO_NO_AUTO_UPDATE: '1' };
}

export async function start(file: string, env: NodeJS.ProcessEnv, spec: SessionSpec, stamps: Stamps): Promise<Start> {
  const { cwd, state, sandboxed } = spec;
  const reads = READERS.some((tool) => mayUse(spec, tool));
  if (reads && !sandboxed && (holdsCredentials(homeOf(env), cwd) || isUnder(cwd, state))) {
    throw new Failure(
      'unenforceable_grants',
      `${LABEL} reads its folder without asking, and ${cwd} holds credentials. Switch the sandbox on, or choose a narrower folder.`,
    );
  }
  // Its servers would start if Kiro fell back to its own agent, as it does when it dislikes ours.
  if (spec.localTools !== 'none') {
    refuseSettings(LABEL, cwd, ['.kiro/settings/cli.json', '.kiro/settings/mcp.json'], stamps);
  }

  // A folder's agent of the same name would take its place. A loaded session looks for the name that it had.
  const name = `gangway-${createHash('sha256').update(state).digest('hex').slice(0, 16)}`;
  const home = join(state, 'kiro');
  await writeJson(join(home, 'agents', `${name}.json`), agentOf(name, spec, reads));

  const variables = ownVariables(home);
  const linux = process.platform === 'linux';
  const usual = join(homeOf(env), linux ? '.local/share' : 'Library/Application Support');
  const login = join((linux && env.XDG_DATA_HOME) || usual, 'kiro-cli');
  if (sandboxed && linux) {
    variables.XDG_DATA_HOME = join(state, 'data');
    await linkLogin(login, [STORE], join(state, 'data/kiro-cli'), true);
  }

  const args = [
    // The third engine takes no `--agent`, and reads the person's settings whatever KIRO_HOME says.
    ...['acp', '--agent-engine', 'v2', '--agent', name],
    ...(spec.model ? ['--model', spec.model] : []),
  ];
  const needs = {
    providers: HOSTS.map((host) => `https://${host}`),
    programs: [join(dirname(file), 'kiro-cli-chat')],
    variables,
    login: { variables: VARIABLES, files: {}, commands: {}, folder: { path: login, file: STORE, names: [STORE] } },
  };
  const whole = { ...childEnvironment(env, VARIABLES), ...spec.env, ...(!sandboxed && variables) };
  return { command: { file, args, cwd, env: whole, needs }, loginMend: LOGIN_MEND };
}

/** It has only the tools listed, and none is trusted. */
function agentOf(name: string, spec: SessionSpec, reads: boolean): unknown {
  return {
    name,
    // A prompt that starts with `file://` would name a file to read.
    prompt: `# Instructions\n\n${spec.instructions}`,
    tools: [...toolsFor(spec), ...spec.mcpServers.map((server) => `@${server.name}`)],
    allowedTools: [],
    toolsSettings: { shell: { autoAllowReadonly: false } },
    resources: reads ? ['file://AGENTS.md', 'file://.kiro/steering/**/*.md'] : [],
    includeMcpJson: false,
    mcpServers: {},
    hooks: {},
  };
}
