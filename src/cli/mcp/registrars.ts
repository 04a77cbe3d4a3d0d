import { writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { findBinary as findClaudeCode } from '../../harness/claude-code/binary.ts';
import type { Setup } from '../../harness/driver.ts';
import { type Fields, fieldsOf } from '../../harness/fields.ts';
import { homeOf, locate, programsIn, searchPathOf } from '../../harness/locate.ts';
import { findBinary as findOpenCode } from '../../harness/opencode/binary.ts';
import { parseConfig, readText } from '../../harness/opencode/config-file.ts';
import { folderOf } from '../../harness/opencode/folders.ts';
import type { Home } from '../../home/paths.ts';
import { HUB_SERVER } from '../../protocol/mcp.ts';
import { claudeFolder } from './caller-claude-code.ts';

/** How a harness starts the server. */
export interface Entry {
  command: unknown[];
  home: unknown;
}

/** How one harness keeps its user's MCP servers. */
export interface Registrar {
  program(): Promise<{ path: string; source: string } | undefined>;
  /** Our entry in its settings, if there is one. */
  read(): Entry | undefined;
  /** The arguments of its own command. `variables` are NAME=VALUE. */
  add(command: string[], variables: string[]): string[];
  /** The same, or an edit where it has no such command. */
  remove: string[] | (() => void);
}

export const REGISTERED = ['claude-code', 'codex', 'opencode', 'gemini'] as const;
export type Registered = (typeof REGISTERED)[number];

export function registrars(home: Home, env: NodeJS.ProcessEnv): Record<Registered, Registrar> {
  const user = homeOf(env);
  const setup: Setup = { env, installs: home.harnesses, scratch: tmpdir(), opencode: {}, acp: {} };
  const flags = (variables: string[]) => variables.flatMap((variable) => ['--env', variable]);
  const json = (...path: string[]) => parseConfig(readText(join(...path)));
  const openCodeFiles = ['opencode.jsonc', 'opencode.json', 'config.json'].map((name) =>
    join(folderOf('CONFIG', env), name),
  );
  const inOpenCode = () => openCodeFiles.filter((file) => entryIn(json(file).mcp));

  return {
    'claude-code': {
      async program() {
        const [path] = programsIn(searchPathOf(env), 'claude');
        return path ? { path, source: 'own' } : findClaudeCode(env);
      },
      read: () => entryIn(json(env.CLAUDE_CONFIG_DIR || user, '.claude.json').mcpServers),
      add: (command, variables) => ['mcp', 'add', '--scope=user', HUB_SERVER, ...flags(variables), '--', ...command],
      remove: ['mcp', 'remove', '--scope=user', HUB_SERVER],
    },
    codex: {
      program: async () => locate('codex', setup)[0],
      read: () => entryIn(parseToml(readText(join(env.CODEX_HOME || join(user, '.codex'), 'config.toml'))).mcp_servers),
      add: (command, variables) => ['mcp', 'add', HUB_SERVER, ...flags(variables), '--', ...command],
      remove: ['mcp', 'remove', HUB_SERVER],
    },
    opencode: {
      program: () => findOpenCode(setup),
      read: () => inOpenCode().map((file) => entryIn(json(file).mcp))[0],
      add: (command, variables) => ['mcp', 'add', HUB_SERVER, ...flags(variables), '--', ...command],
      remove() {
        for (const file of inOpenCode()) {
          const text = readText(file);
          writeFileSync(file, applyEdits(text, modify(text, ['mcp', HUB_SERVER], undefined, {})));
        }
      },
    },
    gemini: {
      program: async () => locate('gemini', setup)[0],
      read: () => entryIn(json(env.GEMINI_CLI_HOME || user, '.gemini', 'settings.json').mcpServers),
      add: (command, variables) => ['mcp', 'add', '--scope=user', ...flags(variables), HUB_SERVER, ...command],
      remove: ['mcp', 'remove', '--scope=user', HUB_SERVER],
    },
  };
}

/** Claude Code names a command after its folder and its file. */
export function dashboardCommandFile(env: NodeJS.ProcessEnv): string {
  return join(claudeFolder(env), 'commands', HUB_SERVER, 'dashboard.md');
}

function entryIn(servers: unknown): Entry | undefined {
  const { command, args = [], env, environment }: Fields = fieldsOf(fieldsOf(servers)[HUB_SERVER]);
  return command ? { command: [command, args].flat(), home: fieldsOf(env ?? environment).GANGWAY_HOME } : undefined;
}
