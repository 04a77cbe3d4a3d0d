import { type Dirent, existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { isUnder } from '../../policy/paths.ts';
import { homeIn, realOf } from './paths.ts';

export const SYSTEM = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/opt', '/snap', '/nix/store'],
  ...['/gnu/store', '/home/linuxbrew/.linuxbrew', '/var/lib/ca-certificates', '/sys/devices/system/cpu'],
  ...['/sys/fs/cgroup', '/System', '/Library/Developer', '/Applications/Xcode.app'],
];

const SYSTEM_SECRETS = [
  ...['shadow', 'shadow-', 'gshadow', 'gshadow-', 'sudoers', 'sudoers.d', 'ssh', 'ssl/private', 'pki/tls/private'],
  ...['environment', 'krb5.keytab', 'letsencrypt', 'wireguard', 'NetworkManager', 'kubernetes', 'rancher', 'docker'],
  ...['apt/auth.conf', 'apt/auth.conf.d'],
].map((name) => join('/etc', name));

/** Under the home folder. */
const MANAGERS = [
  ...['.nvm', '.fnm', '.volta', '.nodenv', '.bun/bin', '.deno/bin', '.pyenv', '.rbenv', '.rvm', '.goenv', '.jenv'],
  ...['.rustup', '.cargo/bin', '.asdf', '.tool-versions', '.sdkman/candidates', '.ghcup', '.opam', '.local/lib'],
  ...['mise', 'fnm', 'pnpm', 'pipx', 'uv/python', 'uv/tools'].map((name) => `.local/share/${name}`),
];

/** Variables that say where a toolchain is. */
export const TOOLCHAIN_VARIABLES = [
  ...['NVM_DIR', 'FNM_DIR', 'VOLTA_HOME', 'PYENV_ROOT', 'RBENV_ROOT', 'RUSTUP_HOME', 'ASDF_DIR', 'ASDF_DATA_DIR'],
  ...['MISE_DATA_DIR', 'JAVA_HOME', 'GOROOT', 'DOTNET_ROOT', 'ANDROID_HOME', 'CONDA_PREFIX'],
];

const CA_VARIABLES = [
  ...['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'SSL_CERT_DIR', 'CURL_CA_BUNDLE', 'REQUESTS_CA_BUNDLE', 'GIT_SSL_CAINFO'],
];

const BESIDE_BIN = ['lib', 'lib64', 'libexec', 'include', 'share', 'pyvenv.cfg'];

/** The folders on PATH, less those in which an agent could put a program that the harness would then run. */
export function searchPath(env: NodeJS.ProcessEnv, writable: string[]): string[] {
  const home = realOf(homeIn(env)) ?? homeIn(env);
  // In a folder that holds the whole home, the toolchains are made read-only instead.
  const projects = writable.filter((folder) => !isUnder(folder, home));
  return (env.PATH ?? '/usr/bin:/bin').split(':').filter((entry) => {
    const real = isAbsolute(entry) && realOf(entry);
    return real && !isUnder(real, home) && !projects.some((folder) => isUnder(folder, real) || isUnder(folder, entry));
  });
}

/** What the programs on `path` need in order to run. Some of it does not exist. */
export function toolchains(env: NodeJS.ProcessEnv, path: string[]): string[] {
  const home = homeIn(env);
  const shared = [home, join(home, '.local')].map(realOf);
  const prefixes = path
    .map((entry) => realOf(entry) ?? entry)
    .flatMap((entry) => (basename(entry) === 'bin' ? dirname(entry) : []))
    .filter((prefix) => !shared.includes(prefix) && !existsSync(join(prefix, '.git')));
  return [
    ...path,
    ...prefixes.flatMap((prefix) => BESIDE_BIN.map((name) => join(prefix, name))),
    ...MANAGERS.map((name) => join(home, name)),
    ...[...TOOLCHAIN_VARIABLES, ...CA_VARIABLES].flatMap((name) => env[name] || []),
  ].filter((entry) => isAbsolute(entry) && !isUnder(realOf(entry) ?? entry, realOf(home) ?? home));
}

/** Root owns the system's secrets even with no capability, so for root they include all in /etc that is not public. */
export function systemSecrets(): string[] {
  return [...SYSTEM_SECRETS, ...(process.getuid?.() === 0 ? privateIn('/etc', 3) : [])];
}

/** Not through the thread pool, which takes several times as long for this many small questions. */
function privateIn(folder: string, depth: number): string[] {
  return entriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink()) return [];
    if (isPrivate(path)) return [path];
    return entry.isDirectory() && depth > 1 ? privateIn(path, depth - 1) : [];
  });
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function isPrivate(path: string): boolean {
  try {
    return !(statSync(path).mode & 0o004);
  } catch {
    return false;
  }
}
