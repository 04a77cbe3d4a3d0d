import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse, TomlError } from 'smol-toml';
import { childEnvironment } from '../../process/environment.ts';
import type { Stamps } from '../../process/stamps.ts';
import { Failure } from '../../protocol/failure.ts';
import type { Mend } from '../../protocol/lanes.ts';
import type { SessionSpec } from '../driver.ts';
import { type Fields, fieldsOf, parseFields, textOf } from '../fields.ts';
import { homeOf } from '../locate.ts';
import { VARIABLES } from './variables.ts';

/** How the person reaches their model provider. */
export interface Account {
  env: Record<string, string>;
  /** The person's settings that apply. They hold no secret. */
  settings: Fields;
  providerId: string;
  /** Undefined for one of Codex's own. It may hold a secret. */
  provider?: Fields;
  /** The person's Codex home, when the login in it is the one to use. */
  loginFolder?: string;
  loggedOut: Mend | null;
  /** What to do when the provider refuses the login. */
  mend: string;
}

export const OPENAI_API = 'https://api.openai.com/v1';

const MODEL_SETTINGS = [
  ...['model', 'model_reasoning_effort', 'model_reasoning_summary', 'model_verbosity', 'service_tier'],
  ...['model_context_window', 'model_auto_compact_token_limit'],
];
const LOGIN_SETTINGS = ['openai_base_url', 'chatgpt_base_url', 'forced_login_method', 'forced_chatgpt_workspace_id'];

/** Codex loads a home whole, with its allow rules, hooks and servers. So it gets another, and only these parts. */
export async function readAccount(deviceEnv: NodeJS.ProcessEnv, login: string, stamps?: Stamps): Promise<Account> {
  const folder = deviceEnv.CODEX_HOME || join(homeOf(deviceEnv), '.codex');
  const file = join(folder, 'config.toml');
  stamps?.note(file);
  const [own, saved] = await Promise.all([readConfig(file), read(join(folder, 'auth.json')).then(parseFields)]);
  const settings = pick({ openai_base_url: deviceEnv.OPENAI_BASE_URL, ...own }, [...MODEL_SETTINGS, ...LOGIN_SETTINGS]);

  let providerId = providerIdOf(own);
  let provider = providerId === 'openai' ? undefined : fieldsOf(fieldsOf(own.model_providers)[providerId]);
  // The app server takes no key from its environment, except as a provider's.
  const spare = ['CODEX_API_KEY', ...(saved ? [] : ['OPENAI_API_KEY'])].find((name) => deviceEnv[name]);
  if (!provider && spare) {
    providerId = 'openai-key';
    const env_http_headers = { 'OpenAI-Organization': 'OPENAI_ORGANIZATION', 'OpenAI-Project': 'OPENAI_PROJECT' };
    provider = { name: 'OpenAI', base_url: settings.openai_base_url ?? OPENAI_API, env_http_headers };
  }
  const wantsLogin = !provider || provider.requires_openai_auth === true || providerId === 'openai-key';
  if (wantsLogin && spare) provider = { env_key: spare, ...provider };

  const key = textOf(provider?.env_key);
  const env = childEnvironment(deviceEnv, [...VARIABLES, ...variablesOf(provider)]);
  const account = { env, settings, providerId, provider, loggedOut: null };
  if (key) {
    const message = `Codex's provider takes its key from ${key}, which is not set. Set it and restart Gangway.`;
    const loggedOut = env[key] ? null : { message, command: null };
    return { ...account, loggedOut, mend: `Correct ${key} on the device and restart Gangway there.` };
  }
  if (!wantsLogin) return { ...account, mend: `Check the provider ${providerId} in ${file} on the device.` };
  const mend = `Run \`${login}\` on the device.`;
  if (saved) return { ...account, loginFolder: folder, mend };
  // A keyring entry is named after the home that it was made for.
  const message = ['keyring', 'auto'].includes(textOf(own.cli_auth_credentials_store))
    ? `Gangway cannot use a Codex login in the system's keyring. Set cli_auth_credentials_store = "file" in ${file}, and log in again.`
    : 'Codex is not logged in.';
  return { ...account, loggedOut: { message, command: login }, mend };
}

/** On hub fuel nothing of the person's own login or provider goes in. */
export function onHubFuel({ env, settings }: Account, { key, urls }: NonNullable<SessionSpec['fuel']>): Account {
  if (!urls.openai) throw new Failure('logged_out', 'The hub has no OpenAI key for Codex. Add one in its settings.');
  return {
    env: childEnvironment(env),
    settings: pick(settings, MODEL_SETTINGS),
    providerId: 'gangway',
    provider: { name: 'Gangway', base_url: `${urls.openai}/v1`, experimental_bearer_token: key },
    loggedOut: null,
    mend: "Correct the OpenAI key in the hub's settings.",
  };
}

/** The variables from which a provider takes its key and headers. */
export function variablesOf(provider: Fields = {}): string[] {
  const names = [provider.env_key, ...Object.values(fieldsOf(provider.env_http_headers))].map(textOf);
  return names.filter((name) => /^\w+$/.test(name));
}

export function pick(fields: Fields, keys: string[]): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([key, value]) => value && keys.includes(key)));
}

const read = (file: string) => readFile(file, 'utf8').catch(() => '');

async function readConfig(file: string): Promise<Fields> {
  try {
    const config = parse(await read(file));
    return { ...config, ...fieldsOf(fieldsOf(config.profiles)[textOf(config.profile)]) };
  } catch (error) {
    // The parser's own message quotes the file, which can hold a key.
    const line = error instanceof TomlError ? `:${error.line}` : '';
    throw new Failure('harness_failed', `${file}${line} is not valid TOML. Correct it.`);
  }
}

const providerIdOf = (config: Fields): string => textOf(config.model_provider) || 'openai';

/** The provider that Codex uses when the person runs it with this home. */
export async function providerChosenIn(folder: string): Promise<string> {
  return providerIdOf(await readConfig(join(folder, 'config.toml')));
}
