// `npm test`: installs whatever the tests need and is missing, then runs them. It uses no package itself.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Debian packages, each with the programs of which one shows that it is there. */
const SYSTEM_PACKAGES = {
  git: ['git'],
  chromium: ['chromium', 'chromium-browser', 'google-chrome'],
  bsdutils: ['script'],
  bubblewrap: ['bwrap'],
  socat: ['socat'],
  curl: ['curl'],
  postgresql: ['pg_ctlcluster', 'initdb'],
  'nginx-light': ['nginx'],
  caddy: ['caddy'],
  openssl: ['openssl'],
  vim: ['vim'],
  iproute2: ['ip'],
  'util-linux': ['unshare'],
  procps: ['top'],
  make: ['make'],
  gcc: ['cc'],
  'libc6-dev': ['gencat'],
  'python3-venv': [],
};

const root = fileURLToPath(new URL('..', import.meta.url));
const onPath = (name) => (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, name)));

/** This one brings no program, only a module. */
const hasVenv = () => spawnSync('python3', ['-c', 'import ensurepip'], { env: { PATH: '/usr/bin:/bin' } }).status === 0;
const isThere = (name) => (name === 'python3-venv' ? hasVenv() : SYSTEM_PACKAGES[name].some(onPath));

function run([program, ...args]) {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: 'inherit' });
  if (error) console.error(`${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

/** What to put before a command to run it as root, or null if that would need a password. */
function asRoot() {
  if (process.getuid?.() === 0) return [];
  return spawnSync('sudo', ['-n', 'true']).status === 0 ? ['sudo', '-n'] : null;
}

function installSystemPackages() {
  const missing = Object.keys(SYSTEM_PACKAGES).filter((name) => !isThere(name));
  if (missing.length === 0) return;
  const prefix = onPath('apt-get') && asRoot();
  if (!prefix) {
    const names = missing.join(' ');
    console.error(`The tests need these system packages: ${names}. On Debian, run: sudo apt-get install ${names}`);
    process.exit(1);
  }
  const apt = [...prefix, 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', '-o', 'DPkg::Lock::Timeout=120'];
  run([...apt, 'update']);
  run([...apt, 'install', '-y', '--no-install-recommends', ...missing]);
}

const vitest = join(root, 'node_modules/vitest/vitest.mjs');
installSystemPackages();
const install = ['npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
if (!existsSync(vitest)) run(install);
if (!existsSync(join(root, 'test/harnesses/node_modules'))) run([...install, '--prefix', 'test/harnesses']);
run([process.execPath, vitest, 'run', ...process.argv.slice(2)]);
