import { Stamps } from '../../process/stamps.ts';
import { Failure, messageOf } from '../../protocol/failure.ts';
import type { Driver, Host, Session, SessionSpec, Setup } from '../driver.ts';
import { textOf } from '../fields.ts';
import { homeOf, isOlder } from '../locate.ts';
import { unready } from '../readiness.ts';
import { Api, ApiError } from './api.ts';
import { MIN_VERSION } from './binary.ts';
import { LABEL } from './ending.ts';
import { chooseModel, listModels, shownModels } from './models.ts';
import { projectConfig } from './project.ts';
import { sessionOn } from './resume.ts';
import { rulesFor } from './rules.ts';
import { OpenCodeSession } from './session.ts';

const MEND = 'Or remove opencode.serverUrl from the config, and Gangway starts a server itself.';
const NO_HUB_FUEL = `Your own OpenCode server cannot take hub fuel. Run \`gangway lanes fuel opencode local\`. ${MEND}`;
const LIMITED =
  'This agent runs on your own OpenCode server, where it has no shell, sub-agents, hub tools or MCP servers.';
const HEALTH_TIMEOUT_MS = 5_000;

/** The driver for a server that the person runs. It adds sessions there, and changes nothing else. */
export function onOwnServer(serverUrl: string, { env }: Setup): Driver {
  const home = homeOf(env);

  async function connect(directory: string): Promise<{ api: Api; version: string }> {
    const url = URL.canParse(serverUrl) ? new URL(serverUrl) : undefined;
    // The policy follows links on this computer, and the password travels in the clear.
    if (url?.protocol !== 'http:' || !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) {
      throw new Failure('harness_failed', `opencode.serverUrl must be like http://127.0.0.1:4096. ${MEND}`);
    }
    const { OPENCODE_SERVER_USERNAME: user, OPENCODE_SERVER_PASSWORD: password } = env;
    const to = { host: url.hostname.replace(/[[\]]/g, ''), port: Number(url.port || 80) };
    const api = new Api({ to, auth: password && `${user || 'opencode'}:${password}`, directory });
    const health = await api.call('GET /global/health', undefined, HEALTH_TIMEOUT_MS).catch((error) => {
      const refused = error instanceof ApiError && error.status === 401;
      const mend = refused ? 'Set OPENCODE_SERVER_PASSWORD and restart Gangway.' : 'Start it with `opencode serve`.';
      throw new Failure('harness_failed', `Cannot use OpenCode at ${url.origin}: ${messageOf(error)}. ${mend} ${MEND}`);
    });
    const version = textOf(health.version).slice(0, 100);
    if (!isOlder(version, MIN_VERSION)) return { api, version };
    throw new Failure('harness_failed', `OpenCode at ${url.origin} is older than ${MIN_VERSION}. Upgrade it. ${MEND}`);
  }

  return {
    id: 'opencode',
    capabilities: { resume: true, sandbox: false },

    async probe(fuel) {
      if (fuel === 'hub') return unready({ message: NO_HUB_FUEL, command: null }, { source: 'own' });
      try {
        const { api, version } = await connect(home);
        const models = shownModels(await listModels(api).finally(() => api.close()));
        const loggedOut = models.length
          ? null
          : { message: `${LABEL} is not logged in.`, command: 'opencode auth login' };
        return { version, source: 'own', models, exposure: null, problem: null, loggedOut };
      } catch (error) {
        return unready({ message: messageOf(error), command: null }, { source: 'own' });
      }
    },

    async open(spec, host) {
      if (spec.fuel) throw new Failure('harness_failed', NO_HUB_FUEL);
      const config = projectConfig(spec.cwd, home);
      if (config) throw new Failure('harness_failed', `Your OpenCode server would load ${config}. Move it. ${MEND}`);
      const { api } = await connect(spec.cwd);
      return attach(api, home, spec, host).catch((error) => {
        api.close();
        throw error instanceof Failure
          ? error
          : new Failure('harness_failed', `OpenCode: ${messageOf(error)}. ${MEND}`);
      });
    },
  };
}

async function attach(api: Api, home: string, spec: SessionSpec, host: Host): Promise<Session> {
  const { ended } = await api.listen();
  const [offers, config] = await Promise.all([listModels(api), api.call('GET /config')]);
  const { providerID, modelID } = chooseModel(offers, spec.model ?? textOf(config.model), []);
  const id = await sessionOn(api, spec.resume, rulesFor(spec));
  // The server goes on with a turn that nobody follows any more.
  const abort = () => api.call(`POST /session/${id}/abort`, undefined, HEALTH_TIMEOUT_MS).catch(() => {});
  if (spec.resume) await abort();
  const exited = ended.then(async () => {
    await abort();
    api.close();
    return { code: 1, signal: null, stderr: 'the connection to its server was lost' };
  });
  return new OpenCodeSession({
    ...{ id, label: LABEL, host, api, stamps: new Stamps(), off: new Map(), localTools: spec.localTools },
    child: { exited, kill: async () => api.close() },
    notices: spec.resume ? [] : [LIMITED],
    place: { cwd: spec.cwd, home },
    settings: { model: { providerID, modelID }, variant: spec.effort ?? undefined, system: spec.instructions },
    loginMend: 'Run `opencode auth login` on the device.',
  });
}
