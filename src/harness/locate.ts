import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, isAbsolute, join } from 'node:path';
import type { KnownHarness } from '../protocol/harnesses.ts';
import type { Mend } from '../protocol/lanes.ts';
import type { Setup } from './driver.ts';

interface Whereabouts {
  /** The program's names. */
  names: string[];
  /** Where its installers put it, beside PATH. A relative folder is under the home folder. */
  folders: string[];
  /** The vendor's own package, at the version that the tests run. */
  npm?: { name: string; version: string };
  /** Where to get it, when it is not on npm. */
  site?: string;
}

export const WHEREABOUTS: Record<Exclude<KnownHarness, 'claude-code'>, Whereabouts> = {
  codex: {
    names: ['codex'],
    folders: [
      '.local/bin',
      '/Applications/ChatGPT.app/Contents/Resources',
      'Applications/ChatGPT.app/Contents/Resources',
      '/Applications/Codex.app/Contents/Resources',
    ],
    npm: { name: '@openai/codex', version: '0.177.4' },
  },
  opencode: { names: ['opencode'], folders: ['.opencode/bin'], npm: { name: 'opencode-ai', version: '1.19.5' } },
  gemini: { names: ['gemini'], folders: [], npm: { name: '@google/gemini-cli', version: '0.72.0' } },
  cursor: { names: ['cursor-agent', 'agent'], folders: ['.local/bin'], site: 'https://cursor.com/cli' },
  kiro: { names: ['kiro-cli'], folders: ['.local/bin'], site: 'https://kiro.dev/cli' },
  antigravity: { names: ['agy'], folders: ['.local/bin'], site: 'https://antigravity.google' },
};
export type Located = keyof typeof WHEREABOUTS;

export interface Found {
  path: string;
  source: 'own' | 'installed';
}

/** Each file that may be the harness: the person's own, then ours. It starts nothing. */
export function locate(id: Located, { env, installs }: Pick<Setup, 'env' | 'installs'>): Found[] {
  const { names, folders } = WHEREABOUTS[id];
  const usual = folders.map((folder) => (isAbsolute(folder) ? folder : join(homeOf(env), folder)));
  const own = new Set(names.flatMap((name) => programsIn([...searchPathOf(env), ...usual], name)));
  const ours = names.flatMap((name) => programsIn([join(installs, id, 'node_modules', '.bin')], name));
  return [...own, ...ours]
    .filter((path) => id !== 'cursor' || isCursor(path))
    .map((path) => ({ path, source: own.has(path) ? 'own' : 'installed' }));
}

/** Many programs are called `agent`. Cursor's is a link into its own folder. */
function isCursor(path: string): boolean {
  try {
    return basename(path).startsWith('cursor-agent') || /[/\\]cursor-agent([/\\]|$)/.test(realpathSync(path));
  } catch {
    return false;
  }
}

export function notFound(id: Located, label: string): Mend {
  const { npm, site } = WHEREABOUTS[id];
  return {
    message: `${label} was not found.${npm ? '' : ` Install it from ${site}.`}`,
    command: npm ? `gangway harness install ${id}` : null,
  };
}

export function programsIn(folders: string[], name: string): string[] {
  return folders
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, process.platform === 'win32' ? `${name}.exe` : name))
    .filter((path) => existsSync(path));
}

export function searchPathOf(env: NodeJS.ProcessEnv): string[] {
  return (env.PATH ?? env.Path ?? '').split(delimiter);
}

export function homeOf(env: NodeJS.ProcessEnv): string {
  return (process.platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir();
}

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0;
}
