import { checkHubUrl, fetchPin } from '../../home/hub-http.ts';
import { routeChecks } from '../../home/route-checks.ts';
import { type Check, passed } from '../../protocol/checks.ts';

/** The way to a hub that this computer has not joined. No token is sent, so a key that nobody confirmed will do. */
export async function urlChecks(text: string, pin?: string): Promise<Check[]> {
  const url = checkHubUrl(text);
  const checks = await routeChecks({ url, pin });
  const untrusted = !pin && checks.some(({ name, ok }) => name === 'TLS' && !ok);
  const offered = untrusted && (await fetchPin(url).catch(() => null));
  if (!offered) return checks;
  const detail = `its own certificate, with the key ${offered}. Not confirmed: compare it with \`gangway status\` on the hub.`;
  const again = await routeChecks({ url, pin: offered });
  return again.map((check) => (check.name === 'TLS' && check.ok ? passed('TLS', detail) : check));
}
