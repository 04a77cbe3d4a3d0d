import type { SDKControlRequest, Settings } from '@anthropic-ai/claude-agent-sdk';
import type { Command } from '../../process/spawn.ts';
import type { SessionSpec } from '../driver.ts';
import type { Account } from './account.ts';

/** All that starts one process. What is private goes in `initialize`, on standard input. */
export interface Start {
  command: Command;
  initialize: SDKControlRequest['request'];
}

const FLAGS = [
  '--print',
  '--verbose',
  '--input-format=stream-json',
  '--output-format=stream-json',
  '--include-partial-messages',
  '--await-initialize',
  '--initialize-fields=settings',
  // Left out, the mode may be "auto", in which a classifier answers in our place.
  '--permission-mode=default',
  '--permission-prompt-tool=stdio',
  // A folder's hooks and .mcp.json would otherwise run unasked, trusted or not.
  '--setting-sources=',
  '--strict-mcp-config',
  '--disable-slash-commands',
  // A resumed session would otherwise keep its first system prompt.
  '--system-prompt-snapshot=off',
];

/** Leaves out the tools that schedule later turns, change the permission mode or move to another folder. */
const LOCAL_TOOLS = 'Agent,Bash,PowerShell,Read,Glob,Grep,Edit,Write,NotebookEdit,WebFetch,WebSearch,TodoWrite';

const MCP_CALL_TIMEOUT_MS = 24 * 60 * 60 * 1000;

const SWITCHES = {
  DISABLE_AUTOUPDATER: '1',
  CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1',
  // Sub-agents run in the background by default, and their work would come after the turn has ended.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  // The policy reads each command as starting in the agent's folder.
  CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: '1',
  CLAUDE_CODE_STARTUP_FAILURE_RESULTS: '1',
  // An MCP call that waits for a person is silent for as long as they take.
  CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT: '0',
};

export function startOf(
  file: string,
  account: Account,
  spec: Pick<
    SessionSpec,
    'cwd' | 'instructions' | 'model' | 'effort' | 'localTools' | 'env' | 'memory' | 'mcpServers' | 'resume'
  >,
  id: string,
): Start {
  const { localTools } = spec;
  const local = localTools !== 'none';
  const tools = LOCAL_TOOLS.split(',').filter((tool) => localTools === 'all' || (local && localTools.includes(tool)));
  const args = [
    ...FLAGS,
    `--tools=${['AskUserQuestion', ...tools].join(',')}`,
    spec.resume ? `--resume=${spec.resume}` : `--session-id=${id}`,
    ...(spec.model ? [`--model=${spec.model}`] : []),
    ...(spec.effort ? [`--effort=${spec.effort}`] : []),
  ];
  const env = {
    CLAUDE_CODE_MAX_RETRIES: '8',
    ...spec.env,
    ...account.env,
    ...unproxied(account.env, spec),
    ...SWITCHES,
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: spec.memory ? '0' : '1',
  };
  const settings: Settings = {
    ...account.settings,
    permissions: { ask: ['*'] },
    autoMemoryDirectory: spec.memory,
    includeGitInstructions: local,
    // The person's other Claude Code sessions could otherwise send this one prompts.
    crossSessionInbound: 'refuse',
  };
  const servers = spec.mcpServers.map(
    ({ name, url, headers }) =>
      [name, { type: 'http', url, headers, timeout: MCP_CALL_TIMEOUT_MS, alwaysLoad: true }] as const,
  );

  return {
    command: { file, args, cwd: spec.cwd, env },
    initialize: {
      subtype: 'initialize',
      settings,
      mcpServers: Object.fromEntries(servers),
      appendSystemPrompt: spec.instructions,
      // The hook asks as the rule above does. An administrator's policy can switch off either of them.
      hooks: { PreToolUse: [{ hookCallbackIds: ['ask'], onFailure: 'block' }] },
    },
  };
}

/** Claude Code sends even loopback requests to a proxy, which cannot reach the device's endpoint. */
function unproxied(env: Command['env'], { mcpServers }: Pick<SessionSpec, 'mcpServers'>): Command['env'] {
  const listed = env.no_proxy || env.NO_PROXY;
  if (listed === '*' || !Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name))) return {};
  const hosts = [...new Set([listed, ...mcpServers.map(({ url }) => new URL(url).hostname)])].filter(Boolean).join(',');
  return { NO_PROXY: hosts, no_proxy: hosts };
}
