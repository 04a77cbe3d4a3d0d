import { readlinkSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { isUnder } from '../../policy/paths.ts';
import { PROTECTED } from '../../policy/protected-paths.ts';
import { realOf } from './paths.ts';
import type { View } from './view.ts';

export type Mount =
  | { kind: 'read' | 'write'; source: string }
  | { kind: 'link'; target: string }
  /** An empty folder, or a file that cannot be opened. */
  | { kind: 'hidden' };

/** By the path inside. What no mount covers is absent. */
export type Mounts = Map<string, Mount>;

const MAX_LINKS = 40;

/** Read by the harness's own shell and git, which can see the login. */
export const PROFILES = PROTECTED.filter((name) => /^\.(bash|z|profile|gitconfig)/.test(name));

export function mountsOf(view: View, homeAlias: string): Mounts {
  const mounts: Mounts = new Map();
  const aliases = new Map([[resolve(homeAlias), view.home]]);
  const hiddenByName = (path: string) => view.hidden.includes(path);
  const show = (kind: 'read' | 'write', path: string) => {
    const real = realOf(path);
    if (!real) return;
    aliases.set(resolve(path), real);
    mounts.set(real, { kind, source: real });
  };

  for (const path of [...view.tools, ...view.readable]) show('read', path);
  for (const path of view.writable) show('write', path);
  const shown = (path: string) => {
    const [at, mount] = coverOf(mounts, path) ?? [];
    return mount && 'source' in mount && mount.source === at ? mount.kind : undefined;
  };
  if (!shown('/tmp')) mounts.set('/tmp', { kind: 'write', source: view.temp });
  if (!shown(view.home) && view.home !== '/' && view.home !== '/tmp') {
    mounts.set(view.home, { kind: 'write', source: join(view.own, 'home') });
    for (const name of PROFILES) mounts.set(join(view.home, name), { kind: 'read', source: join(view.own, 'empty') });
  }
  // What the owner names is shown, but a whole home or a toolchain does not bring its secrets along.
  const named = [...view.readable, ...view.writable].map(realOf);
  for (const path of view.hidden.toSorted()) {
    if (shown(path) && !named.includes(path)) mounts.set(path, { kind: 'hidden' });
  }
  for (const path of view.guarded) if (shown(path) === 'write' && !hiddenByName(path)) show('read', path);

  for (const [path, mount] of [...mounts]) {
    if (path === '/') continue;
    const above = shown(dirname(path));
    if (mount.kind === 'read' && above === 'read' && mount.source === path) mounts.delete(path);
    // A mount point cannot be renamed, so each folder above a guarded path becomes one.
    if (mount.kind === 'write' || above !== 'write') continue;
    for (let parent = dirname(path); !mounts.has(parent); parent = dirname(parent)) {
      mounts.set(parent, { kind: 'write', source: parent });
    }
  }
  // The same in the private home, where a command could otherwise swap the harness's state or a folder on its PATH.
  for (const path of [...mounts.keys()].filter((path) => isUnder(view.home, dirname(path)))) {
    const [point, cover] = coverOf(mounts, dirname(path)) ?? [];
    if (!point || cover?.kind !== 'write' || !isUnder(view.own, cover.source)) continue;
    for (let parent = dirname(path); parent !== point; parent = dirname(parent)) {
      mounts.set(parent, { kind: 'write', source: join(cover.source, relative(point, parent)) });
    }
  }
  for (const [path, target] of [...aliases].sort()) {
    const covered = coverOf(mounts, path)?.[1].kind === 'link' || shown(path) || mounts.has(path);
    const holdsMounts = [...mounts.keys()].some((other) => isUnder(path, other));
    if (path !== target && !covered && !holdsMounts) mounts.set(path, { kind: 'link', target });
  }
  // The folders that lead to a mount in /tmp are no part of the temporary folder.
  for (const path of shown('/tmp') ? [] : [...mounts.keys()]) {
    const first = /^\/tmp\/[^/]+/.exec(path)?.[0];
    if (first && !mounts.has(first)) mounts.set(first, { kind: 'hidden' });
  }
  return mounts;
}

function coverOf(mounts: Mounts, path: string): [string, Mount] | undefined {
  for (let at = path; ; at = dirname(at)) {
    const mount = mounts.get(at);
    if (mount) return [at, mount];
    if (at === '/') return undefined;
  }
}

/** Follows links as the kernel would inside. A path in the private /tmp is given by its name in the temporary folder. */
export function resolveInside(mounts: Mounts, path: string): string {
  const rest = path.split('/');
  let at = '/';
  for (let links = 0; rest.length > 0; ) {
    const next = join(at, rest.shift() ?? '');
    // Links there lead elsewhere for each process, and a loop leads nowhere.
    if (next === '/proc' || next === '/dev') return join(next, ...rest.filter((part) => part !== '..'));
    const target = linkAt(mounts, next);
    if (target === undefined) at = next;
    else if (++links > MAX_LINKS) return '/proc';
    else {
      rest.unshift(...target.split('/'));
      if (target.startsWith('/')) at = '/';
    }
  }
  const [point, mount] = coverOf(mounts, at) ?? [];
  return point === '/tmp' && mount?.kind === 'write' ? join(mount.source, relative(point, at)) : at;
}

function linkAt(mounts: Mounts, path: string): string | undefined {
  const [point, mount] = coverOf(mounts, path) ?? [];
  if (!point || !mount || mount.kind === 'hidden') return undefined;
  if (mount.kind === 'link') return mount.target;
  try {
    return readlinkSync(join(mount.source, relative(point, path)));
  } catch {
    return undefined;
  }
}
