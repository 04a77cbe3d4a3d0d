import type { Placement } from '../protocol/agent.ts';
import type { RelayResult } from '../protocol/link.ts';
import type { McpServer } from '../protocol/mcp.ts';
import type { Device } from './device.ts';
import { acceptServers, identityOf, unaccepted } from './mcp/pins.ts';
import { assess } from './rights/assess.ts';

/** Takes the hub's list of the agents that run here. Under the device's own hub, it accepts their new MCP servers. */
export class PlacedAgents {
  private listed = false;

  constructor(
    private readonly device: Device,
    private readonly ownHub: boolean,
    private readonly changed: () => void,
  ) {}

  replace(agents: Placement[]): void {
    const { device } = this;
    const fresh = this.edited(agents);
    device.agents = agents;
    this.listed = true;
    this.changed();
    if (fresh.length === 0) return;
    acceptServers(device.home, fresh);
    device.settings.reload();
  }

  /** How an agent would stand, once placed here. */
  check(agent: Placement): RelayResult<'check'> {
    const assessed = assess(this.device, agent);
    return assessed.problem?.code === 'not_accepted' && this.edited([agent]).length > 0
      ? { ...assessed, problem: null }
      : assessed;
  }

  /** The servers that an edit of the owner's brings in. A pin that was removed stays removed. */
  private edited(agents: Placement[]): McpServer[] {
    const { device } = this;
    const known = new Set(device.agents.flatMap((agent) => agent.mcpServers).map(identityOf));
    const servers = this.ownHub && this.listed ? agents.flatMap((agent) => agent.mcpServers) : [];
    return unaccepted(device.settings.config, servers).filter((server) => !known.has(identityOf(server)));
  }
}
