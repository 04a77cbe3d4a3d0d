import { randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { holdsHome } from '../../process/folders.ts';
import { realOf } from '../../process/sandbox/paths.ts';
import { Failure } from '../../protocol/failure.ts';
import { TOKEN_PATTERN } from '../wire-names.ts';

export interface BridgeFlags {
  root: string;
  port: number;
  appUrl: string;
  origin?: string[];
  allowBroadRoot?: true;
}

export interface Settings {
  /** A real path. */
  root: string;
  port: number;
  appUrl: URL;
  origins: ReadonlySet<string>;
  token: string;
}

const OTHER_SPELLING = new Map([
  ['localhost', '127.0.0.1'],
  ['127.0.0.1', 'localhost'],
]);

export function settingsOf(flags: BridgeFlags, env: NodeJS.ProcessEnv): Settings {
  const appUrl = webAddress('--app-url', flags.appUrl);
  const twin = new URL(appUrl);
  twin.hostname = OTHER_SPELLING.get(appUrl.hostname) ?? appUrl.hostname;
  const pages = [appUrl, twin, ...(flags.origin ?? []).map((text) => webAddress('--origin', text))];
  const token = env.SAGENT_BRIDGE_TOKEN || randomBytes(32).toString('base64url');
  if (!TOKEN_PATTERN.test(token)) {
    throw new Failure(
      'usage',
      'SAGENT_BRIDGE_TOKEN must be 16 to 256 letters, digits, - or _. Change it, or unset it.',
    );
  }
  return { root: rootOf(flags), port: flags.port, appUrl, origins: new Set(pages.map(({ origin }) => origin)), token };
}

function webAddress(flag: string, text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (text.includes('*') || url?.host.includes('*')) {
    throw new Failure('usage', `${flag} ${text}: wildcards are not allowed. Name each origin with its own --origin.`);
  }
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new Failure('usage', `${flag} ${text}: not an http or https address. Give one like http://localhost:5173.`);
}

function rootOf({ root: given, allowBroadRoot }: BridgeFlags): string {
  const root = given ? realOf(given) : undefined;
  if (!root) throw new Failure('usage', `--root ${given}: does not exist. Name the project's folder.`);
  if (!statSync(root).isDirectory()) {
    throw new Failure('usage', `--root ${given}: not a directory. Name the project's folder.`);
  }
  if (!allowBroadRoot && holdsHome(root)) {
    throw new Failure(
      'usage',
      `--root ${root}: holds your whole home folder. Name one project's folder, or add --allow-broad-root.`,
    );
  }
  return root;
}
