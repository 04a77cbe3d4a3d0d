import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { SDKControlGetUsageResponse } from '@anthropic-ai/claude-agent-sdk';
import { Stamps } from '../../process/stamps.ts';
import { Failure, messageOf } from '../../protocol/failure.ts';
import type { Host, Session, SessionSpec } from '../driver.ts';
import { fieldsOf, type Loose, listOf, textOf } from '../fields.ts';
import { homeOf } from '../locate.ts';
import { readMemory, readProjectInstructions } from '../project-instructions.ts';
import { onHubFuel, readAccount } from './account.ts';
import type { Binary } from './binary.ts';
import type { Channel } from './channel.ts';
import { startOf } from './command.ts';
import { LABEL } from './ending.ts';
import { forkPath } from './fork-path.ts';
import { handshake } from './handshake.ts';
import { confine } from './needs.ts';
import { ClaudeSession } from './session.ts';
import { NO_TOTALS, type Totals, totalsOf } from './usage.ts';

const MCP_TIMEOUT_MS = 30_000;
const TOTALS_TIMEOUT_MS = 3_000;

export async function launch(binary: Binary, env: NodeJS.ProcessEnv, spec: SessionSpec, host: Host): Promise<Session> {
  const id = spec.resume ?? randomUUID();
  // --resume would take anything else for a session's title, or for a file.
  if (!/^[0-9a-f-]{36}$/.test(id)) throw new Failure('session_lost', `${id} is not a Claude Code session.`);

  const stamps = new Stamps();
  const [own, project] = await Promise.all([
    readAccount(env),
    spec.localTools !== 'none' ? readProjectInstructions(spec.cwd, stamps) : '',
  ]);
  const account = spec.fuel ? onHubFuel(own, spec.fuel) : own;
  const instructions = [spec.instructions, project, spec.memory && (await readMemory(spec.memory, stamps))]
    .filter(Boolean)
    .join('\n\n');
  const confined = spec.sandboxed ? await confine(account, spec.state) : undefined;
  const fork = forkPath(spec.state, id);
  const start = startOf(
    (spec.sandboxed && binary.program) || binary.path,
    confined?.account ?? account,
    { ...spec, instructions, resume: spec.resume && (existsSync(fork) ? fork : id) },
    id,
  );
  const child = await host.spawn({ ...start.command, needs: confined?.needs });
  const { channel } = await handshake(child, start);

  try {
    const [notices, totals] = await Promise.all([
      spec.mcpServers.length ? awaitServers(channel) : [],
      spec.resume ? savedTotals(channel) : NO_TOTALS,
    ]);
    const keyVariable = ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN'].find(
      (name) => account.env[name],
    );
    const loginMend = keyVariable
      ? `Correct ${keyVariable} on the device and restart Gangway there.`
      : account.settings.apiKeyHelper
        ? 'Check the apiKeyHelper in your Claude Code settings on the device.'
        : `Run \`${binary.login}\` on the device.`;
    return new ClaudeSession({
      id,
      label: LABEL,
      place: { cwd: spec.cwd, home: homeOf(account.env) },
      child,
      channel,
      host,
      totals,
      notices,
      loginMend,
      stamps,
    });
  } catch (error) {
    await child.kill();
    throw new Failure('harness_failed', `Claude Code did not connect its tools: ${messageOf(error)}. Try again.`);
  }
}

/** Claude Code takes a prompt while its MCP servers are still connecting. Gives a notice for each that did not. */
async function awaitServers(channel: Channel): Promise<string[]> {
  const deadline = performance.now() + MCP_TIMEOUT_MS;
  for (let pause = 2; ; pause = Math.min(pause * 2, 50)) {
    const servers = listOf((await channel.request({ subtype: 'mcp_status' }, MCP_TIMEOUT_MS)).mcpServers);
    if (performance.now() > deadline || !servers.some(({ status }) => status === 'pending')) {
      return servers
        .filter(({ status }) => status !== 'connected')
        .map(({ name }) => `The MCP server ${textOf(name)} did not connect, so its tools are missing.`);
    }
    await delay(pause);
  }
}

/** A resumed session counts on from the totals that its transcript saved, if it saved any. */
async function savedTotals(channel: Channel): Promise<Totals | undefined> {
  const request = channel.request({ subtype: 'get_usage', skip_behaviors: true }, TOTALS_TIMEOUT_MS);
  const answer: Loose<SDKControlGetUsageResponse> | undefined = await request.catch(() => undefined);
  const session: Loose<SDKControlGetUsageResponse['session']> = fieldsOf(answer?.session);
  return totalsOf(session.total_cost_usd, session.model_usage);
}
