import type { Logger } from 'pino';
import type { History } from '../../history/history.ts';
import type { Home } from '../../home/paths.ts';
import { Failure } from '../../protocol/failure.ts';
import type { HISTORY_RELAYS } from '../../protocol/history.ts';
import type { Settings } from '../config/settings.ts';
import type { Served } from '../report.ts';
import { maskedHistory } from './masked.ts';

interface Options {
  home: Home;
  env: NodeJS.ProcessEnv;
  log: Logger;
  settings: Settings;
  ownHub: boolean;
  changed(): void;
}

/** The sessions that the device's owner ran by hand. Nothing is read or indexed until someone first asks for them. */
export class OwnHistory implements Served<typeof HISTORY_RELAYS> {
  private opening?: Promise<History>;

  private wasShared: boolean;

  constructor(private readonly options: Options) {
    this.wasShared = this.isShared;
    options.settings.on('reloaded', () => {
      if (this.wasShared !== this.isShared) options.changed();
      this.wasShared = this.isShared;
    });
  }

  readonly relays: Served<typeof HISTORY_RELAYS>['relays'] = {
    sessions: async (query) => (await this.masked()).sessions(query),
    session: async (query) => (await this.masked()).page(query),
    searchHistory: async (query) => (await this.masked()).search(query),
  };

  open(): Promise<History> {
    const { home, env, log, changed } = this.options;
    this.opening ??= import('./open.ts').then(({ openOwnHistory }) =>
      openOwnHistory(home, env, {
        changed: () => this.isShared && changed(),
        warn: (cause) => log.warn({ cause }, 'could not read some history'),
      }),
    );
    return this.opening;
  }

  /** For whatever the hub asks. Rejects unless the owner shares it. */
  async shared(): Promise<History> {
    if (this.isShared) return this.open();
    throw new Failure('history_off', 'That computer does not share its sessions. Run `gangway allow --history` there.');
  }

  async close(): Promise<void> {
    await (await this.opening)?.close();
  }

  private get isShared(): boolean {
    return this.options.settings.config.ceiling.history ?? this.options.ownHub;
  }

  private async masked() {
    return maskedHistory(await this.shared(), this.options.settings.masked);
  }
}
