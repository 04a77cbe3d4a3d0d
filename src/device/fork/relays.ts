import type { FORK_RELAYS } from '../../protocol/fork.ts';
import type { Device } from '../device.ts';
import type { Served } from '../report.ts';

export function serveFork(device: Device): Served<typeof FORK_RELAYS> {
  return {
    relays: {
      async forkProspect({ session }) {
        const { harness, folder, agents } = await (await import('./fork.ts')).prospectOf(device, session);
        return { harness, folder, agents };
      },
      async fork(input) {
        await (await import('./fork.ts')).fork(device, input);
        return {};
      },
    },
  };
}
