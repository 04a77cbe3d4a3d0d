import type { AgentSettings } from '../../src/protocol/agent.ts';
import type { Agent, Device } from '../../src/protocol/views.ts';
import { draftOf, type ServerDraft, serverOf } from './server-draft.ts';

/** An agent as it is typed: a list is text until it is saved. */
export interface AgentValues extends Omit<AgentSettings, 'tools' | 'verify' | 'mcpServers'> {
  tools: string;
  verify: string;
  servers: ServerDraft[];
  device: string | undefined;
  pool: string[];
}

export interface AgentFieldsProps {
  values: AgentValues;
  device: Device | undefined;
  onChange: (changes: Partial<AgentValues>) => void;
}

type Settings = ReturnType<typeof settingsOf>;

export function valuesOf(agent: Agent | undefined, own: Device[]): AgentValues {
  const { name = '', charter = '', harnesses = [], effort = null, mode = 'assistant', cwd = null } = agent ?? {};
  const { tools = [], grants = null, verify = [], mcpServers = [], pool = [] } = agent ?? {};
  const device = agent?.device ?? own.find(({ online }) => online) ?? own.find(({ active }) => active) ?? own[0];
  const lists = { tools: tools.join(', '), verify: verify.join('\n'), servers: mcpServers.map(draftOf) };
  return {
    name,
    charter,
    harnesses,
    effort,
    mode,
    cwd,
    grants,
    ownerOnly: agent?.ownerOnly,
    ...lists,
    device: device?.id,
    pool: pool.map(({ id }) => id),
  };
}

export function toolsIn(text: string): string[] {
  return [...new Set(text.split(/[\s,]+/).filter(Boolean))];
}

export function needsFolder({ mode, tools }: AgentValues): boolean {
  return mode === 'coding' || (mode === 'custom' && toolsIn(tools).some((tool) => !/^(mcp__|Web)/.test(tool)));
}

/** What the mode hides is not saved. Throws if a server's lines cannot be read. */
export function settingsOf(values: AgentValues) {
  const { tools, verify, servers, grants, cwd, harnesses, pool, ...rest } = values;
  const hasTools = values.mode !== 'assistant';
  return {
    ...rest,
    harnesses: harnesses.length > 0 ? harnesses : undefined,
    pool: pool.filter((id) => id !== values.device),
    cwd: needsFolder(values) ? cwd : null,
    tools: values.mode === 'custom' ? toolsIn(tools) : [],
    grants: hasTools ? grants : null,
    verify: hasTools ? verify.split('\n').filter((line) => line.trim()) : [],
    mcpServers: hasTools ? servers.map(serverOf) : [],
  };
}

/** Sending only these keeps what someone else changed while the form was open. */
export function changesBetween(before: Settings, after: Settings): Partial<Settings> {
  const old: Record<string, unknown> = before;
  const changed = Object.entries(after).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(old[name]));
  return Object.fromEntries(changed);
}
