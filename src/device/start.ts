import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { History } from '../history/history.ts';
import { type Home, makePrivateFolder } from '../home/paths.ts';
import type { Placement } from '../protocol/agent.ts';
import { messageOf } from '../protocol/failure.ts';
import { Fuel, type HarnessId, type Lane, type LaneChange, type Mend } from '../protocol/lanes.ts';
import type { HubFrame } from '../protocol/link.ts';
import type { McpServer } from '../protocol/mcp.ts';
import type { Config } from './config/config.ts';
import { Settings } from './config/settings.ts';
import type { Device } from './device.ts';
import { serveFork } from './fork/relays.ts';
import { OwnHistory } from './history/own-history.ts';
import { checkHarnesses, saveLanes } from './lanes/change.ts';
import { Lanes } from './lanes/lanes.ts';
import { Link, type LinkStatus, type Pairing } from './link.ts';
import { acceptServers, identityOf, unaccepted } from './mcp/pins.ts';
import { serveNetwork } from './network/relays.ts';
import { answerRelay, type Relays, stateOf } from './report.ts';
import { assess } from './rights/assess.ts';
import { SandboxStatus } from './rights/sandbox-status.ts';
import { TaskUpkeep } from './tasks/upkeep.ts';
import type { Terminals } from './terminals/terminals.ts';
import { serveTransfers } from './transfers/relays.ts';
import { Locks } from './turns/locks.ts';
import { Runner } from './turns/runner.ts';
import { Slots } from './turns/slots.ts';
import { Endpoint } from './warm/endpoint.ts';
import { openProcess } from './warm/harness-process.ts';
import { warmUp } from './warm/launch.ts';
import { Pool } from './warm/pool.ts';
import { loadSession } from './warm/session-store.ts';

const PROBE_MS = 1_000;

export interface DeviceOptions {
  home: Home;
  pairing: Pairing;
  version: string;
  env: NodeJS.ProcessEnv;
  log: Logger;
  /** The hub is this same process, so an agent's MCP servers are the owner's own edit, and need no accepting. */
  ownHub: boolean;
  /** The lanes that are online in this run, in place of those that the config says. */
  harnesses?: HarnessId[];
}

export interface DeviceStatus {
  id: string | null;
  label: string | null;
  /** The hub's URL. */
  hub: string;
  link: LinkStatus;
  draining: boolean;
  lanes: Lane[];
  sandboxProblem: Mend | null;
  agents: Placement[];
  secrets: string[];
  running: number;
  warm: number;
}

export interface RunningDevice {
  /** Resolves when the hub has first welcomed the device. */
  linked: Promise<void>;
  status(): DeviceStatus;
  /** For the owner, on this computer: unmasked, and whether or not it is shared. */
  history(): Promise<History>;
  config(): Config;
  /** Reads the config and the secrets again. Throws, and keeps the old ones, if they are bad. */
  reload(): void;
  /** Why none of an agent's lanes can take a turn now, if none can. */
  whyNoLane(agent: Placement): string | null;
  /** Looks for the harnesses, and tries the sandbox, again. */
  probe(): Promise<unknown>;
  /** Saves it too. A lane that is brought online stops cooling down. */
  changeLanes(change: LaneChange): Promise<void>;
  /** Takes no more turns, and resolves once the hub has the end of every turn here, or cannot be reached. */
  drain(): Promise<void>;
  /** Ends a running turn as `stopped`. False if there is none with that id. */
  stopTurn(id: string): boolean;
  /** The ids of the turns at work. */
  runningTurns(): string[];
  close(): Promise<void>;
}

export async function startDevice({ ownHub, harnesses, ...given }: DeviceOptions): Promise<RunningDevice> {
  const { home, env, log } = given;
  const settings = new Settings(home, env);
  checkHarnesses(settings.config, harnesses ?? []);
  rmSync(home.scratch, { recursive: true, force: true });
  for (const folder of [home.journals, home.sessions, home.scratch]) makePrivateFolder(folder);

  let identity: { id: string; label: string } | undefined;
  let listed = false;
  let welcomed = (): void => {};
  const linked = new Promise<void>((resolve) => {
    welcomed = resolve;
  });

  const sendState = (): void => link.send({ type: 'state', state: stateOf(device) });
  const link = new Link(given.pairing, { opened: sendState, received, receivedBytes, closed, revoked }, log);
  const lanes = new Lanes({ home, env, config: () => settings.config }).on('changed', review);
  lanes.only = harnesses && new Set(harnesses);
  const sandbox = new SandboxStatus(env, sendState);
  const endpoint = new Endpoint(given.version);
  const pool = new Pool({
    open: (launch, saved) => openProcess(device, launch, saved),
    load: (seat) => loadSession(home, seat),
    limits: () => settings.config.warm,
  });
  const history = new OwnHistory({ ...given, ownHub, settings, changed: () => link.send({ type: 'history' }) });
  const device: Device = {
    ...given,
    settings,
    link,
    lanes,
    sandbox,
    endpoint,
    pool,
    locks: new Locks(),
    slots: new Slots(() => settings.config.slots),
    history,
    agents: [],
    draining: false,
  };
  const runner = new Runner(device);
  const upkeep = new TaskUpkeep(device);
  const probe = (): Promise<unknown> => Promise.all([lanes.probeAll(), sandbox.check()]);

  let loading: Promise<Terminals> | undefined;
  let terminals: Terminals | undefined;
  async function loadTerminals(): Promise<Terminals> {
    loading ??= import('./terminals/terminals.ts').then(({ Terminals }) => new Terminals(device));
    terminals = await loading;
    return terminals;
  }

  function receivedBytes(frame: Buffer): void {
    if (terminals) terminals.receive(frame);
    else
      loadTerminals()
        .then((loaded) => loaded.receive(frame))
        .catch((err) => log.error({ err }, 'could not handle a terminal'));
  }

  function closed(): void {
    runner.detach();
    terminals?.detach();
  }

  const [fork, network, transfers] = [serveFork(device), serveNetwork(device), serveTransfers(device)];
  const relays: Relays = {
    ...history.relays,
    ...fork.relays,
    ...network.relays,
    ...transfers.relays,
    terminals: async () => (await loadTerminals()).list(),
    openTerminal: async (input) => (await loadTerminals()).start(input),
    closeTerminal: async ({ terminal }) => (await loadTerminals()).end(terminal).then(() => ({})),
    ...upkeep.relays,
    probe: () => probe().then(() => ({})),
    lanes: (change) => changeLanes(change).then(() => ({})),
    async check({ agent }) {
      const assessed = assess(device, agent);
      return assessed.problem?.code === 'not_accepted' && edited([agent]).length > 0
        ? { ...assessed, problem: null }
        : assessed;
    },
  };

  async function changeLanes(change: LaneChange): Promise<void> {
    const changed = saveLanes(home, change);
    for (const id of change.online === undefined ? [] : changed) {
      lanes.only?.[change.online ? 'add' : 'delete'](id);
      if (change.online) for (const fuel of Fuel.options) lanes.cooldowns.clear(id, fuel);
    }
    settings.reload();
    const unsure = changed.filter((id) => !lanes.standing(id) || (change.online && lanes.standing(id)?.lane.problem));
    await Promise.all(unsure.map((id) => lanes.probe(id)));
  }

  /** After a change of agents, lanes or the config: a process that may not run any more is not kept warm. */
  function review(): void {
    pool.dismiss((id) => !device.agents.some((agent) => agent.id === id && !assess(device, agent).problem));
    sendState();
  }
  settings.on('reloaded', () => {
    runner.review();
    device.slots.fill();
    pool.weighSoon();
    lanes.review();
  });

  /** Under its own hub, the servers that an edit of the owner's brings in. A pin that was removed stays removed. */
  function edited(agents: Placement[]): McpServer[] {
    const known = new Set(device.agents.flatMap((agent) => agent.mcpServers).map(identityOf));
    const servers = ownHub && listed ? agents.flatMap((agent) => agent.mcpServers) : [];
    return unaccepted(settings.config, servers).filter((server) => !known.has(identityOf(server)));
  }

  function placed(agents: Placement[]): void {
    const fresh = edited(agents);
    device.agents = agents;
    listed = true;
    review();
    if (fresh.length === 0) return;
    acceptServers(home, fresh);
    settings.reload();
  }

  function revoked(): void {
    runner.revoke();
    void terminals?.close();
    if (device.agents.length > 0) placed([]);
  }

  function received(frame: HubFrame): void {
    if (frame.type === 'welcome') {
      identity = frame.device;
      welcomed();
    }
    if (frame.type === 'agents') placed(frame.agents);
    else if (frame.type === 'warm') void warmUp(device, frame.agent, frame.conversation);
    else if (frame.type === 'relay') void answerRelay(device, relays, frame);
    else runner.receive(frame);
  }

  link.connect();
  // After the link is up, if it comes up, so that the harnesses' own start does not slow ours.
  void Promise.race([linked, sleep(PROBE_MS, undefined, { ref: false })]).then(() => {
    settings.watch((error) => log.error({ cause: messageOf(error) }, 'kept the old config'));
    return probe();
  });

  return {
    linked,
    status: () => ({
      id: identity?.id ?? null,
      label: identity?.label ?? null,
      hub: given.pairing.url,
      link: link.status,
      draining: device.draining,
      lanes: lanes.list(),
      sandboxProblem: sandbox.problem,
      agents: device.agents,
      secrets: [...settings.secrets.keys()],
      running: runner.running.length,
      warm: pool.warm,
    }),
    history: () => history.open(),
    config: () => settings.config,
    reload: () => settings.reload(),
    whyNoLane(agent) {
      const { problem, hold } = assess(device, agent);
      return problem?.code === 'lane_offline' ? problem.message : (hold ?? null);
    },
    probe,
    changeLanes,
    drain() {
      device.draining = true;
      sendState();
      return runner.drain();
    },
    stopTurn: (id) => runner.stop(id),
    runningTurns: () => runner.running,
    async close() {
      settings.close();
      await runner.close();
      await Promise.all([
        link.close(),
        pool.close(),
        lanes.close(),
        sandbox.close(),
        upkeep.close(),
        terminals?.close(),
        ...[history, fork, network, transfers].map((part) => part.close?.()),
      ]);
      endpoint.close();
    },
  };
}
