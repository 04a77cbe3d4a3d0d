import type { Check } from '../../protocol/checks.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { NETWORK_RELAYS } from '../../protocol/network.ts';
import { clip } from '../../protocol/text.ts';
import type { Device } from '../device.ts';
import { linkRequest } from '../link.ts';
import type { Served } from '../report.ts';

export function serveNetwork({ pairing }: Device): Served<typeof NETWORK_RELAYS> {
  let checking: Promise<Check[]> | undefined;
  async function check(): Promise<Check[]> {
    const { routeChecks } = await import('../../home/route-checks.ts');
    const checks = await routeChecks(pairing, { link: linkRequest(pairing) });
    return checks.map((one) => ({ ...one, detail: clip(one.detail, LIMITS.reasonChars) }));
  }
  return {
    relays: {
      ping: async () => ({}),
      async checkConnection() {
        checking ??= check().finally(() => {
          checking = undefined;
        });
        return { checks: await checking };
      },
    },
  };
}
