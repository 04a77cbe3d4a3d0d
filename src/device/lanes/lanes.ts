import { EventEmitter } from 'node:events';
import type { Driver, Readiness, Setup } from '../../harness/driver.ts';
import { loadDriver, whyAbsent } from '../../harness/drivers.ts';
import { unready } from '../../harness/readiness.ts';
import { type Home, makePrivateFolder } from '../../home/paths.ts';
import { expandHome } from '../../process/folders.ts';
import { problemOf } from '../../protocol/failure.ts';
import { factsOf, KNOWN_HARNESSES } from '../../protocol/harnesses.ts';
import type { Fuel, HarnessId, Lane, Quota } from '../../protocol/lanes.ts';
import type { Config } from '../config/config.ts';
import { Cooldowns, type Cooling } from './cooldowns.ts';

export interface LanesSource {
  home: Home;
  env: NodeJS.ProcessEnv;
  config(): Config;
}

/** What a probe found, and under which settings. */
interface Sighting {
  driver: Driver | undefined;
  readiness: Readiness;
  settings: string;
  at: number;
}

/** All that is known of one lane. */
export interface Standing extends Sighting {
  lane: Lane;
  cooling: Cooling | undefined;
}

/** What this device knows of its harnesses. */
export class Lanes extends EventEmitter<{ changed: [] }> {
  /** For this run, in place of the config's switches. */
  only: Set<HarnessId> | undefined;
  readonly cooldowns = new Cooldowns(() => this.emit('changed'));
  private readonly seen = new Map<HarnessId, Sighting>();
  private readonly probing = new Map<HarnessId, Promise<void>>();
  private readonly quotas = new Map<HarnessId, Quota[]>();

  constructor(private readonly source: LanesSource) {
    super();
    this.setMaxListeners(0);
  }

  get ids(): HarnessId[] {
    return [...KNOWN_HARNESSES, ...Object.keys(this.source.config().acp)];
  }

  /** Those that have been looked for. */
  list(): Lane[] {
    return this.ids.flatMap((id) => this.standing(id)?.lane ?? []);
  }

  /** Undefined until it has been looked for under its present settings. */
  standing(id: HarnessId): Standing | undefined {
    const sighting = this.seen.get(id);
    if (sighting?.settings !== this.settingsOf(id)) return undefined;
    const { lanes, lanesOnline } = this.source.config();
    const { version, source, models, exposure, loggedOut } = sighting.readiness;
    const fuel = this.fuelOf(id);
    const enabled = this.only?.has(id) ?? lanes[id]?.online ?? lanesOnline;
    const cooling = this.cooldowns.of(id, fuel);
    const facts = factsOf(id);
    const off = { message: `${facts.label} is switched off.`, command: `gangway lanes online ${id}` };
    const stuck = sighting.readiness.problem ?? (enabled ? null : off) ?? (fuel === 'local' ? loggedOut : null);
    const state = stuck ? 'offline' : cooling ? 'cooling' : 'online';
    const lane: Lane = {
      ...{ harness: id, ...facts, state, enabled, version, source, fuel, exposure },
      found: source !== null,
      loggedIn: !sighting.readiness.problem && !loggedOut,
      models: state === 'online' ? models : [],
      quotas: (this.quotas.get(id) ?? []).filter(({ resetsAt }) => !resetsAt || resetsAt > Date.now()),
      until: cooling?.until ?? null,
      problem: stuck ?? (cooling ? { message: cooling.reason, command: null } : null),
    };
    return { ...sighting, lane, cooling };
  }

  noteQuotas(id: HarnessId, quotas: Quota[]): void {
    if (JSON.stringify(quotas) === JSON.stringify(this.quotas.get(id))) return;
    this.quotas.set(id, quotas.slice(0, 10));
    this.emit('changed');
  }

  async probeAll(): Promise<void> {
    await Promise.all(this.ids.map((id) => this.probe(id)));
  }

  /** After a change of the config: looks again for those whose settings are new. */
  review(): void {
    for (const id of this.ids) if (!this.standing(id)) void this.probe(id);
    this.emit('changed');
  }

  /** Joins a probe that is under way. Never rejects. */
  probe(id: HarnessId): Promise<void> {
    const probe =
      this.probing.get(id) ??
      this.look(id).then((sighting) => {
        this.probing.delete(id);
        this.seen.set(id, sighting);
        return this.standing(id) ? void this.emit('changed') : this.probe(id);
      });
    this.probing.set(id, probe);
    return probe;
  }

  /** Waits for the probes under way, which have processes of their own. */
  async close(): Promise<void> {
    this.cooldowns.close();
    await Promise.all(this.probing.values());
  }

  private fuelOf(id: HarnessId): Fuel {
    const { lanes, fuel } = this.source.config();
    return factsOf(id).providers.length > 0 ? (lanes[id]?.fuel ?? fuel) : 'local';
  }

  private settingsOf(id: HarnessId): string {
    const { acp, opencode } = this.source.config();
    return this.fuelOf(id) + JSON.stringify(id === 'opencode' ? opencode : acp[id]);
  }

  private async look(id: HarnessId): Promise<Sighting> {
    const { home, env, config } = this.source;
    const [settings, before] = [this.settingsOf(id), this.seen.get(id)];
    let driver = before?.settings === settings ? before.driver : undefined;
    let readiness: Readiness;
    try {
      const { opencode, acp } = config();
      const commands = Object.entries(acp).map(([name, one]) => [
        name,
        { ...one, command: expandHome(one.command), read: one.read.map(expandHome) },
      ]);
      const scratch = makePrivateFolder(home.scratch);
      const setup: Setup = { env, installs: home.harnesses, scratch, opencode, acp: Object.fromEntries(commands) };
      const absent = whyAbsent(id, setup);
      if (absent) return { driver: undefined, readiness: unready(absent), settings, at: Date.now() };
      driver ??= await loadDriver(id, setup);
      readiness = await driver.probe(this.fuelOf(id));
    } catch (error) {
      // Gangway has been updated or rebuilt under this process.
      const message = `Its driver did not load: ${problemOf(error).code}. Restart Gangway.`;
      readiness = unready({ message, command: null });
    }
    return { driver, readiness, settings, at: Date.now() };
  }
}
