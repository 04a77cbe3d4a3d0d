import type { TERMINAL_RELAYS } from '../../protocol/terminals.ts';
import type { Device } from '../device.ts';
import type { Served } from '../report.ts';
import type { Terminals } from './terminals.ts';

interface ServedTerminals extends Required<Served<typeof TERMINAL_RELAYS>> {
  receive(frame: Buffer): void;
  /** The link is gone, and every viewer with it. */
  detach(): void;
}

export function serveTerminals(device: Device): ServedTerminals {
  let loading: Promise<Terminals> | undefined;
  let terminals: Terminals | undefined;
  async function load(): Promise<Terminals> {
    loading ??= import('./terminals.ts').then(({ Terminals }) => new Terminals(device));
    terminals = await loading;
    return terminals;
  }

  return {
    relays: {
      terminals: async () => (await load()).list(),
      openTerminal: async (input) => (await load()).start(input),
      closeTerminal: async ({ terminal }) => (await load()).end(terminal).then(() => ({})),
    },
    receive(frame) {
      if (terminals) terminals.receive(frame);
      else
        load()
          .then((loaded) => loaded.receive(frame))
          .catch((err) => device.log.error({ err }, 'could not handle a terminal'));
    },
    detach: () => terminals?.detach(),
    close: () => terminals?.close(),
  };
}
