import type { Home } from '../../home/paths.ts';
import type { Check } from '../../protocol/checks.ts';
import { codeOf, Failure, messageOf } from '../../protocol/failure.ts';
import type { LinkedDevice } from '../../protocol/network.ts';
import type { JsonFlag } from '../help.ts';
import { connectHub } from '../hub-client.ts';
import { report, table } from '../output.ts';

export async function remoteChecks(home: Home, id: string): Promise<Check[]> {
  const { call } = await connectHub(home);
  try {
    return (await call('POST /devices/:id/connection-check', { id })).checks;
  } catch (error) {
    if (codeOf(error) !== 'device_offline') throw error;
    throw new Failure('device_offline', `${messageOf(error)} \`gangway doctor\` there names what is in the way.`);
  }
}

export async function showRoundTrips(home: Home, options: JsonFlag): Promise<void> {
  const { call } = await connectHub(home);
  const devices: LinkedDevice[] = [];
  for (let after: string | undefined = ''; after !== undefined; ) {
    const page: { devices: LinkedDevice[]; next: string | null } = await call('GET /network/devices', {
      query: { after },
    });
    devices.push(...page.devices);
    after = page.next ?? undefined;
  }
  const rows = devices.map(({ label, owner, active, online, roundTripMs, version, versionDiffers }) => [
    label,
    owner.name,
    online ? 'online' : active ? 'offline' : 'deactivated',
    roundTripMs !== null ? `${roundTripMs} ms` : online ? 'no answer' : '',
    `${version ?? ''}${versionDiffers ? " (not the hub's)" : ''}`,
  ]);
  const text = table([['DEVICE', 'OWNER', 'LINK', 'ROUND TRIP', 'VERSION'], ...rows]);
  report(options, { devices }, rows.length ? text : 'There are no devices. Add one with `gangway device add LABEL`.');
}

export async function showFirewall(home: Home, options: JsonFlag): Promise<void> {
  const { firewall } = await (await connectHub(home)).call('GET /network', {});
  const rules = firewall.rules.map(({ tool, commands }) => [`${tool}:`, ...commands].join('\n  '));
  report(options, firewall, [firewall.advice, ...rules].join('\n\n'));
}
