import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { readConfig } from '../../device/config/config-file.ts';
import type { Home } from '../../home/paths.ts';
import { isInside } from '../../policy/paths.ts';
import { expandHome, realPath } from '../../process/folders.ts';
import type { Call } from '../../protocol/client.ts';
import { shellWord } from '../../protocol/quote.ts';
import type { Agent } from '../../protocol/views.ts';

/** An agent that runs a harness on this device: in this folder if the ceiling allows that already, else in none. */
export async function agentFor(
  home: Home,
  call: Call,
  device: string,
  harness: string,
): Promise<{ agent: string; note?: string }> {
  const here = realPath(process.cwd());
  const { ceiling } = readConfig(home);
  const allowed =
    ceiling.mode === 'coding' && ceiling.folders.some((folder) => isInside(realPath(expandHome(folder)), here));
  const [mode, cwd] = allowed ? (['coding', here] as const) : (['assistant', null] as const);
  const note = allowed
    ? undefined
    : `It runs with no folder, so it cannot see your files. To change that, the user can run \`gangway allow ${shellWord(here)}\`.`;

  const fits = (agent: Agent) =>
    agent.device.id === device &&
    agent.pool.length === 0 &&
    agent.harnesses.map((choice) => choice.harness).join() === harness &&
    agent.mode === mode &&
    agent.cwd === cwd &&
    !agent.charter;
  const list = async () => (await call('GET /agents', {})).agents;

  const settings = { harnesses: [{ harness, model: null }], mode, cwd, device, ownerOnly: true };
  const agents = await list();
  const agent =
    agents.find(fits) ??
    (await call('POST /agents', {
      body: { name: freeName(agents, harness, device, cwd), ...settings },
    }).catch(async (error) => {
      // Another call may have made it meanwhile.
      const made = (await list()).find(fits);
      if (!made) throw error;
      return made;
    }));
  return { agent: agent.name, note };
}

function freeName(agents: Agent[], harness: string, device: string, cwd: string | null): string {
  const words = `${harness} ${basename(cwd ?? '')}`.toLowerCase().slice(0, 32);
  const name = (words.match(/[a-z0-9]+/g) ?? []).join('-');
  if (!agents.some((agent) => agent.name === name)) return name;
  return `${name}-${createHash('sha256').update(`${device} ${cwd} ${agents.length}`).digest('hex').slice(0, 6)}`;
}
