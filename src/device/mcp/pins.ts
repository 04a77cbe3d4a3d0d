import type { Home } from '../../home/paths.ts';
import { Failure } from '../../protocol/failure.ts';
import type { McpServer } from '../../protocol/mcp.ts';
import type { Config } from '../config/config.ts';
import { editConfig, readConfig } from '../config/config-file.ts';
import type { Secrets } from '../config/secrets.ts';
import { secretsIn } from './placeholders.ts';

/** The names that the servers use and the device does not have. */
export function missingSecrets(servers: readonly McpServer[], secrets: Secrets): string[] {
  const used = servers.flatMap((server) => Object.values(server.type === 'stdio' ? server.env : server.headers));
  return [...new Set(used.flatMap(secretsIn))].filter((name) => !secrets.has(name));
}

/** Why a server can never be started, if it has a secret where other programs or logs would see it. */
export function misplacedSecret(server: McpServer): string | undefined {
  const [name] = (server.type === 'stdio' ? [server.command, ...server.args] : [server.url]).flatMap(secretsIn);
  if (!name) return undefined;
  const start = `The MCP server ${server.name} has \${${name}} in its`;
  return server.type === 'stdio'
    ? `${start} command line, which every program on the device can read. Pass it in env instead.`
    : `${start} URL, which servers and proxies log. Send it in headers instead.`;
}

export function unaccepted(config: Config, servers: readonly McpServer[]): McpServer[] {
  const pinned = new Set(config.ceiling.mcp.map(identityOf));
  return servers.filter((server) => !pinned.has(identityOf(server)));
}

export function acceptServers(home: Home, servers: readonly McpServer[]): void {
  const fresh = new Map(unaccepted(readConfig(home), servers).map((server) => [identityOf(server), server]));
  for (const server of fresh.values()) editConfig(home, ['ceiling', 'mcp', -1], server);
}

/** Removes every pin of that name, and gives them. */
export function removePins(home: Home, name: string): McpServer[] {
  const pins = readConfig(home).ceiling.mcp;
  const removed = pins.filter((pin) => pin.name === name.trim().toLowerCase());
  if (removed.length === 0)
    throw new Failure('not_found', `No accepted MCP server is named "${name}". See \`gangway accept --list\`.`);
  const kept = pins.filter((pin) => !removed.includes(pin));
  editConfig(home, ['ceiling', 'mcp'], kept);
  return removed;
}

/** The same for two servers that run or call the same thing, with the same secrets in the same places. */
export function identityOf(server: McpServer): string {
  const sorted = (values: Record<string, string>) => Object.entries(values).sort(([a], [b]) => (a < b ? -1 : 1));
  return JSON.stringify(
    server.type === 'stdio' ? [server.command, server.args, sorted(server.env)] : [server.url, sorted(server.headers)],
  );
}
