import { EventEmitter } from 'node:events';
import { type FSWatcher, watch } from 'node:fs';
import { basename } from 'node:path';
import type { Home } from '../../home/paths.ts';
import { credentialsIn } from '../../process/environment.ts';
import { Stamps } from '../../process/stamps.ts';
import type { Config } from './config.ts';
import { readConfig, writeConfigSchema } from './config-file.ts';
import { maskedForms, readSecrets, type Secrets } from './secrets.ts';

const SETTLE_MS = 500;

/** The device's config and secrets, as they were last read whole. */
export class Settings extends EventEmitter<{ reloaded: [] }> {
  config!: Config;
  secrets!: Secrets;
  /** The values to mask in all that leaves. It only grows: a secret that was replaced may still be a secret. */
  readonly masked: string[];
  private readonly stamps = new Stamps();
  private watcher?: FSWatcher;
  private closed = false;

  constructor(
    private readonly home: Home,
    env: NodeJS.ProcessEnv,
  ) {
    super();
    this.setMaxListeners(0);
    this.masked = credentialsIn(env);
    this.reload();
  }

  /** Takes up edits that are made by hand, and keeps the config's JSON Schema current. */
  watch(failed: (error: unknown) => void): void {
    const names = [this.home.config, this.home.secrets].map((path) => basename(path));
    const attempt = (work: () => void): void => {
      try {
        if (!this.closed) work();
      } catch (error) {
        failed(error);
      }
    };
    attempt(() => {
      // An editor saves in several steps, between which the file may be empty or gone.
      const settled = setTimeout(() => this.stamps.changed() && attempt(() => this.reload()), SETTLE_MS).unref();
      this.watcher = watch(
        this.home.root,
        { persistent: false },
        (_, name) => names.includes(name ?? '') && settled.refresh(),
      ).on('error', failed);
      writeConfigSchema(this.home);
    });
  }

  close(): void {
    this.closed = true;
    this.watcher?.close();
  }

  /** Throws, and changes nothing, if either file is bad. */
  reload(): void {
    for (const path of [this.home.config, this.home.secrets]) this.stamps.note(path);
    [this.config, this.secrets] = [readConfig(this.home), readSecrets(this.home)];
    this.masked.push(...maskedForms(this.secrets).filter((form) => !this.masked.includes(form)));
    this.emit('reloaded');
  }
}
