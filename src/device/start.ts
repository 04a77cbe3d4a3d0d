import { rmSync } from 'node:fs';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { type Home, makePrivateFolder } from '../home/paths.ts';
import { messageOf } from '../protocol/failure.ts';
import type { HarnessId } from '../protocol/lanes.ts';
import type { HubFrame } from '../protocol/link.ts';
import { Settings } from './config/settings.ts';
import type { Device } from './device.ts';
import { serveFork } from './fork/relays.ts';
import { OwnHistory } from './history/own-history.ts';
import { changeLanes, checkHarnesses } from './lanes/change.ts';
import { Lanes } from './lanes/lanes.ts';
import { Link, type Pairing } from './link.ts';
import { serveNetwork } from './network/relays.ts';
import { PlacedAgents } from './placed-agents.ts';
import { answerRelay, type Relays, stateOf } from './report.ts';
import { assess } from './rights/assess.ts';
import { SandboxStatus } from './rights/sandbox-status.ts';
import type { RunningDevice } from './running-device.ts';
import { TaskUpkeep } from './tasks/upkeep.ts';
import { serveTerminals } from './terminals/relays.ts';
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

export async function startDevice({ ownHub, harnesses, ...given }: DeviceOptions): Promise<RunningDevice> {
  const { home, env, log } = given;
  const settings = new Settings(home, env);
  checkHarnesses(settings.config, harnesses ?? []);
  rmSync(home.scratch, { recursive: true, force: true });
  for (const folder of [home.journals, home.sessions, home.scratch]) makePrivateFolder(folder);

  let identity: { id: string; label: string } | undefined;
  let welcomed = (): void => {};
  const linked = new Promise<void>((resolve) => {
    welcomed = resolve;
  });

  const sendState = (): void => link.send({ type: 'state', state: stateOf(device) });
  const receivedBytes = (frame: Buffer): void => terminals.receive(frame);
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
  const terminals = serveTerminals(device);
  const agents = new PlacedAgents(device, ownHub, review);
  const upkeep = new TaskUpkeep(device);
  const probe = (): Promise<unknown> => Promise.all([lanes.probeAll(), sandbox.check()]);

  function closed(): void {
    runner.detach();
    terminals.detach();
  }

  const [fork, network, transfers] = [serveFork(device), serveNetwork(device), serveTransfers(device)];
  const relays: Relays = {
    ...history.relays,
    ...fork.relays,
    ...network.relays,
    ...transfers.relays,
    ...terminals.relays,
    ...upkeep.relays,
    probe: () => probe().then(() => ({})),
    lanes: (change) => changeLanes(device, change).then(() => ({})),
    check: async ({ agent }) => agents.check(agent),
  };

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

  function revoked(): void {
    runner.revoke();
    void terminals.close();
    if (device.agents.length > 0) agents.replace([]);
  }

  function received(frame: HubFrame): void {
    if (frame.type === 'welcome') {
      identity = frame.device;
      welcomed();
    }
    if (frame.type === 'agents') agents.replace(frame.agents);
    else if (frame.type === 'warm') void warmUp(device, frame.agent, frame.conversation);
    else if (frame.type === 'relay') void answerRelay(device, relays, frame);
    else runner.receive(frame);
  }

  link.connect();
  // After the link is up, if it comes up, and the ready line, so that the harnesses' own start does not slow ours.
  void Promise.race([linked, sleep(PROBE_MS, undefined, { ref: false })]).then(() => {
    settings.watch((error) => log.error({ cause: messageOf(error) }, 'kept the old config'));
    return setImmediate().then(probe);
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
    changeLanes: (change) => changeLanes(device, change),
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
        ...[terminals, history, fork, network, transfers].map((part) => part.close?.()),
      ]);
      endpoint.close();
    },
  };
}
