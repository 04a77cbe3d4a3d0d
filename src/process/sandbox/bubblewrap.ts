import { existsSync, statSync } from 'node:fs';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isUnder } from '../../policy/paths.ts';
import { shellWord } from '../../protocol/quote.ts';
import type { Command } from '../spawn.ts';
import type { Needs } from './confinement.ts';
import { commandServer, portServer } from './doors.ts';
import { HIDING_SHELL, loginInside, OWN, PRIVATE, unseenIn } from './inside.ts';
import type { Launch } from './launch.ts';
import type { Mounts } from './mounts.ts';
import { realOf } from './paths.ts';
import { createProxy } from './proxy.ts';
import { placeVariables, toolVariables, withShells } from './variables.ts';

const FIRST_PROXY_PORT = 3128;

/** Only with a capability can root enter a second user namespace, so root goes by another number inside. */
const STAND_IN = '1000';
const AS_USER = process.getuid?.() === 0 ? ['--uid', STAND_IN, '--gid', STAND_IN] : [];

export const ISOLATION = [
  ...['--unshare-user', '--unshare-pid', '--unshare-net', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
  ...['--cap-drop', 'ALL', '--die-with-parent', '--new-session', ...AS_USER],
];

/** From a user namespace of its own, a command cannot read the harness's environment, memory or files in /proc. */
export const NESTED = ['--unshare-user', '--cap-drop', 'ALL', '--dev-bind', '/', '/'];

// Takes socat, the ports to relay, and the command, which starts once every port is listening.
const START = `socat=$1 ports=$2; shift 2
for port in $ports; do
  "$socat" -t 3600 "TCP4-LISTEN:$port,bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=256" "UNIX-CONNECT:${OWN}/$port" </dev/null >/dev/null 2>&1 &
done
tries=0
while :; do
  missing=0
  for port in $ports; do missing=$((missing + 1)); done
  while read -r _ _ _ state _; do [ "$state" = 0A ] && missing=$((missing - 1)); done </proc/net/tcp
  [ $missing -le 0 ] && exec "$@"
  [ $((tries += 1)) -gt 2000 ] && { echo "socat did not start in the sandbox" >&2; exit 1; }
  sleep 0.002
done`;

export function findProgram(name: string, path: string[]): string | undefined {
  const found = path.map((folder) => join(folder, name)).find((file) => existsSync(file));
  return found && realOf(found);
}

/** `reach` is a short name for `view.own`: the path of a Unix socket may have only 107 bytes. */
export async function inBubblewrap(launch: Launch, mounts: Mounts, reach: string): Promise<Command> {
  const { command, view, doors } = launch;
  const { needs } = command;
  const [bwrap = 'bwrap', socat = 'socat'] = ['bwrap', 'socat'].map((name) => findProgram(name, view.searchPath));
  // With no capability, nothing inside can listen on a low port. Those are still reached through the proxy.
  const ports = launch.ports.filter((port) => port >= 1024);
  let proxyPort = FIRST_PROXY_PORT;
  while (ports.includes(proxyPort)) proxyPort++;

  const sources = [...mounts.values()].flatMap((mount) => (mount.kind === 'write' ? mount.source : []));
  const folders = [
    join(view.own, 'public'),
    join(view.own, 'asks'),
    ...sources.filter((path) => isUnder(view.own, path)),
  ];
  await Promise.all(folders.map((folder) => mkdir(folder, { recursive: true })));
  const publicFile = (name: string) => join(view.own, 'public', name);
  const door = (name: number) => ({ path: join(reach, 'public', String(name)) });
  await Promise.all([
    writeFile(join(view.own, 'empty'), ''),
    doors.listen(createProxy(launch.open, launch.gate, launch.env), door(proxyPort)),
    ...ports.map((port) => doors.listen(portServer(port), door(port))),
  ]);

  let env: Command['env'] = {
    ...Object.fromEntries(Object.entries(command.env).filter(([name]) => !name.startsWith('XDG_'))),
    ...(await toolVariables(view, launch.env, join(view.own, 'public'), OWN)),
    ...placeVariables('/tmp', `http://127.0.0.1:${proxyPort}`),
  };
  const args = [...ISOLATION, ...mountArguments(mounts), '--proc', '/proc', '--dev', '/dev'];
  args.push('--ro-bind', join(view.own, 'public'), OWN, '--tmpfs', PRIVATE);
  // Some harnesses take their shell from the user's entry.
  const byEntry = needs && !needs.shellVariable;
  if (AS_USER.length > 0 || byEntry) {
    const [uid, gid] = AS_USER.length > 0 ? [STAND_IN, STAND_IN] : [process.getuid?.(), process.getgid?.()];
    await writeFile(
      publicFile('passwd'),
      `agent:x:${uid}:${gid}::${view.home}:${byEntry ? HIDING_SHELL : '/bin/sh'}\n`,
    );
    await writeFile(publicFile('group'), `agent:x:${gid}:\n`);
    for (const name of ['passwd', 'group']) args.push('--ro-bind', publicFile(name), realOf(`/etc/${name}`) ?? name);
  }

  if (needs) {
    args.push(...(await loginArguments(needs.login, env)), '--ro-bind', join(view.own, 'asks'), `${PRIVATE}/asks`);
    for (const [at, [variable, line]] of Object.entries(needs.login.commands).entries()) {
      await doors.listen(commandServer(line, view.home, command.env), { path: join(reach, 'asks', String(at)) });
      env[variable] = `${shellWord(socat)} -u UNIX-CONNECT:${PRIVATE}/asks/${at} -`;
    }
    const unseen = [PRIVATE, unseenIn(view.state)].filter((path) => path === PRIVATE || existsSync(path));
    const nested = [bwrap, ...NESTED, '--ro-bind', view.state, view.state];
    nested.push(...unseen.flatMap((path) => hide(path, true)), '--', launch.shell);
    if (needs.tempVariable) env[needs.tempVariable] = '/tmp';
    env = await withShells({ ...env, SHELL: launch.shell }, needs, nested, join(view.own, 'public'), OWN);
  }

  const sealed = [...mounts].flatMap(([path, { kind }]) => (kind === 'hidden' && isFolder(path) ? path : []));
  for (const path of mounts.has('/') ? sealed : [...sealed, '/']) args.push('--remount-ro', path);
  args.push('--chdir', realOf(command.cwd) ?? command.cwd, '--', '/bin/sh', '-c', START, 'sh');
  args.push(socat, [proxyPort, ...ports].join(' '), command.file, ...command.args);
  return { file: bwrap, args, cwd: '/', env };
}

const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? true;
const hide = (path: string, folder: boolean) => (folder ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path]);

function mountArguments(mounts: Mounts): string[] {
  // A folder sorts before what is in it.
  return [...mounts]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([path, mount]) => {
      if (mount.kind === 'hidden') return hide(path, isFolder(path));
      if (mount.kind === 'link') return ['--symlink', mount.target, path];
      return [mount.kind === 'write' ? '--bind' : '--ro-bind', mount.source, path];
    });
}

/** Mounts the login where only the harness looks, and says so in `env`. */
async function loginArguments({ files, folder }: Needs['login'], env: Command['env']): Promise<string[]> {
  const args: string[] = [];
  for (const [variable, path] of Object.entries(files).filter(([, path]) => existsSync(path))) {
    env[variable] = `${PRIVATE}/${variable}`;
    args.push('--ro-bind', path, `${PRIVATE}/${variable}`);
  }
  if (!folder) return args;
  const inside = loginInside(folder.path);
  if (folder.variable) env[folder.variable] = inside;
  if (!existsSync(join(folder.path, folder.file))) return args;
  // A login is refreshed by renaming a new file over it, under a lock beside it. That takes the folder, not the file.
  args.push('--bind', folder.path, inside);
  for (const entry of await readdir(folder.path, { withFileTypes: true })) {
    // Mounting on a passing file that has just gone would create it again.
    const passing = /\.(tmp|lock)\b/.test(entry.name);
    if (passing || entry.isSymbolicLink() || folder.names.some((name) => entry.name.startsWith(name))) continue;
    args.push(...hide(join(inside, entry.name), entry.isDirectory()));
  }
  return args;
}
