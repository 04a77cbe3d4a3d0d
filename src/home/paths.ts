import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export type Home = ReturnType<typeof homeAt>;

/** Where everything lives under GANGWAY_HOME. A hub's data and a device's never share a folder. */
export function homeAt(root: string) {
  const hub = join(root, 'hub');
  const device = join(root, 'device');
  return {
    root,
    config: join(root, 'config.json'),
    configSchema: join(root, 'config.schema.json'),
    secrets: join(root, 'secrets.json'),
    login: join(root, 'login.json'),
    workspace: join(root, 'workspace'),
    harnesses: join(root, 'harnesses'),
    logs: join(root, 'logs'),
    run: join(root, 'run'),
    hub,
    database: join(hub, 'hub.db'),
    tls: join(hub, 'tls'),
    ownerToken: join(hub, 'owner.token'),
    fuelKey: join(hub, 'fuel.key'),
    /** A replica's copy of the key that PostgreSQL holds wrapped. */
    sharedKey: join(hub, 'shared.key'),
    device,
    dashboardKey: join(device, 'dashboard.key'),
    pairing: join(device, 'pairing.json'),
    journals: join(device, 'journals'),
    sessions: join(device, 'sessions'),
    scratch: join(device, 'scratch'),
    history: join(device, 'history'),
    agents: join(device, 'agents'),
    /** Not under `device`, since they hold work that logging out must not delete. */
    attempts: join(root, 'attempts'),
    clones: join(root, 'clones'),
  };
}

export function findHome(env: NodeJS.ProcessEnv): Home {
  return homeAt(resolve(env.GANGWAY_HOME || join(homedir(), '.gangway')));
}

export function makePrivateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}
