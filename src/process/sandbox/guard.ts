import { existsSync, type FSWatcher, lstatSync, watch } from 'node:fs';
import { lstat, readdir, readlink, symlink, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isUnder } from '../../policy/paths.ts';
import { GIT_PROTECTED, PROTECTED } from '../../policy/protected-paths.ts';
import { codeOf, messageOf } from '../../protocol/failure.ts';
import { harmlessConfig } from './git-config.ts';
import { moveOut } from './quarantine.ts';
import { gitDirOf, readSmall } from './repository.ts';
import { harmlessSequence, SEQUENCES } from './sequences.ts';
import { type Ground, SURVEY_DEPTH, type Survey, survey } from './survey.ts';

/** A protected path as it was when the sandbox started. */
export interface Held {
  identity: string;
  link: string | undefined;
  /** Of a git config. */
  text: string | undefined;
}

const MAX_NOTICES = 20;
const MAX_WATCHERS = 64;
const isConfig = (path: string) => /^config(\.worktree)?$/.test(basename(path));

export async function hold({ found }: Survey): Promise<Map<string, Held>> {
  const held = [...found].map(async ([path, kind]): Promise<[string, Held]> => {
    const link = await readlink(path).catch(() => undefined);
    const text = kind === 'git' && isConfig(path) ? await readSmall(path) : undefined;
    return [path, { identity: identityOf(path), link, text }];
  });
  return new Map(await Promise.all(held));
}

function identityOf(path: string): string {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    // A link is not mounted, so its number can be used again at once.
    return stats ? `${stats.ino} ${stats.isSymbolicLink() ? stats.ctimeMs : ''}` : '';
  } catch {
    return '';
  }
}

/** Guards what a mount cannot: protected names that did not exist, and links. Only what changes in a turn is moved. */
export class Guard {
  readonly #ground: Ground;
  readonly #held: Map<string, Held>;
  readonly #gitDirs: string[];
  readonly #quarantine: string;
  readonly #watchers = new Map<string, FSWatcher>();
  readonly #notices = new Set<string>();
  #since = Date.now();
  #armed = false;
  #unheld = false;
  #queued = false;
  #work = Promise.resolve();

  constructor(ground: Ground, held: Map<string, Held>, gitDirs: Set<string>, quarantine: string) {
    this.#ground = ground;
    this.#held = held;
    this.#gitDirs = [...gitDirs].slice(0, MAX_WATCHERS / 2);
    this.#quarantine = quarantine;
  }

  arm(): void {
    if (this.#armed) return;
    this.#armed = true;
    this.#since = Date.now() + 1;
    for (const folder of [...this.#ground.roots, ...this.#gitDirs]) this.#watch(folder);
  }

  disarm(): void {
    this.#armed = false;
    for (const watcher of this.#watchers.values()) watcher.close();
    this.#watchers.clear();
  }

  stale(): boolean {
    if (this.#unheld || [...this.#held].some(([path, { identity }]) => identityOf(path) !== identity)) return true;
    const { roots, named } = this.#ground;
    return [
      ...roots.flatMap((root) => [...PROTECTED, '.git/config'].map((name) => join(root, name))),
      ...this.#gitDirs.flatMap((folder) => GIT_PROTECTED.map((name) => join(folder, name))),
      ...named,
    ].some((path) => !this.#held.has(path) && existsSync(path));
  }

  async sweep(): Promise<string[]> {
    this.disarm();
    await this.#inspect(SURVEY_DEPTH);
    this.#since = Date.now() + 1;
    const notices = [...this.#notices];
    this.#notices.clear();
    const more = notices.length - MAX_NOTICES;
    return more > 0 ? [...notices.slice(0, MAX_NOTICES), `${more} more are in ${this.#quarantine}.`] : notices;
  }

  /** For when the process has gone. The notices wait for the next `sweep`. */
  async close(): Promise<void> {
    const armed = this.#armed;
    this.disarm();
    await (armed ? this.#inspect(SURVEY_DEPTH) : this.#work);
  }

  #watch(folder: string): void {
    if (!this.#armed || this.#watchers.has(folder) || this.#watchers.size >= MAX_WATCHERS) return;
    const names = [...PROTECTED, ...GIT_PROTECTED, '.git', ...this.#ground.named.map((path) => basename(path))];
    try {
      const watcher = watch(folder, { persistent: false }, (_, name) => {
        if (this.#queued || !(names.includes(name ?? '') || basename(folder) === 'hooks')) return;
        this.#queued = true;
        void this.#inspect(0);
      });
      this.#watchers.set(folder, watcher);
      watcher.on('error', () => {});
    } catch {
      // The folder has gone, or the system has no watch left. The sweep still comes.
    }
  }

  #inspect(depth: number): Promise<void> {
    this.#work = this.#work.then(async () => {
      this.#queued = false;
      const { found, gitDirs } = await survey(this.#ground, depth);
      for (const folder of gitDirs) for (const path of [folder, join(folder, 'hooks')]) this.#watch(path);
      for (const [path, kind] of found) {
        await this.#judge(path, kind).catch((error) => {
          if (codeOf(error) === 'ENOENT') return;
          this.#notices.add(`${path} can name programs, and could not be moved out: ${messageOf(error)}. Check it.`);
        });
        if (depth > 0 && !this.#held.has(path) && existsSync(path)) this.#unheld = true;
      }
      // Only at the end: during the turn, git needs them as they are.
      for (const folder of depth > 0 ? gitDirs : [])
        for (const name of SEQUENCES) await this.#judgeSequence(folder, name).catch(() => {});
    });
    return this.#work;
  }

  async #judge(path: string, kind: 'plain' | 'git' | 'pointer'): Promise<void> {
    const held = this.#held.get(path);
    if (held?.identity === identityOf(path)) return;
    const stats = await lstat(path);
    const name = basename(path);
    if (kind === 'git' && name === 'hooks' && stats.isDirectory()) {
      const hooks = (await readdir(path)).filter((hook) => !hook.endsWith('.sample'));
      const renamed = stats.ctimeMs > this.#since;
      for (const hook of hooks) await (renamed ? this.#move(join(path, hook)) : this.#moveChanged(join(path, hook)));
      return;
    }
    if (stats.ctimeMs <= this.#since) return this.#moveChanged(path);

    const link = held?.link;
    if (link !== undefined) {
      if ((await readlink(path).catch(() => '')) !== link) await this.#move(path, (place) => symlink(link, place));
    } else if (kind === 'git' && isConfig(path)) {
      const text = await readSmall(path);
      const harmless = harmlessConfig(text ?? '', held?.text ?? '');
      if (harmless !== text) await this.#move(path, (place) => writeFile(place, harmless, { flag: 'wx' }));
    } else if (held) {
      // Only something outside can replace what is mounted, so this is the person's own file.
      this.#notices.add(`${path} was replaced during the turn, and was not protected after that. Check it.`);
    } else if (!(await this.#isOrdinary(path, kind))) await this.#move(path);
  }

  async #judgeSequence(gitDir: string, name: string): Promise<void> {
    const path = join(gitDir, name);
    const folder = dirname(path);
    if ((await lstat(folder)).isSymbolicLink()) return this.#move(folder);
    if (Math.max((await lstat(path)).ctimeMs, (await lstat(folder)).ctimeMs) <= this.#since) return;
    const text = await readSmall(path);
    const harmless = harmlessSequence(name, text ?? '');
    if (harmless !== text) await this.#move(path, (place) => writeFile(place, harmless, { flag: 'wx' }));
  }

  /** What `git worktree add` and `git submodule` make, as long as it leads to a git directory that is surveyed. */
  async #isOrdinary(path: string, kind: string): Promise<boolean> {
    if (kind === 'pointer') {
      const gitDir = await gitDirOf(path);
      return gitDir !== undefined && this.#ground.roots.some((root) => isUnder(root, gitDir));
    }
    if (kind !== 'git') return false;
    if (basename(path) === 'gitdir') return true;
    const inWorktrees = /\/\.git\/worktrees$/.test(dirname(dirname(path)));
    return basename(path) === 'commondir' && inWorktrees && /^(\.\.\/\.\.\n)?$/.test((await readSmall(path)) ?? '?');
  }

  async #moveChanged(path: string): Promise<void> {
    const stats = await lstat(path);
    if (stats.ctimeMs > this.#since) return this.#move(path);
    for (const name of stats.isDirectory() ? await readdir(path) : []) await this.#moveChanged(join(path, name));
  }

  async #move(path: string, replace?: (place: string) => Promise<void>): Promise<void> {
    const kept = await moveOut(path, this.#quarantine, replace);
    this.#notices.add(
      `${path} was written during the turn, and can name programs that would run outside the sandbox. ` +
        `That version was moved to ${kept}. Read it, and move it back if you want it.`,
    );
  }
}
