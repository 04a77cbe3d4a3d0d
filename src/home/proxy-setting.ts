import { bareHost, isLoopback } from './hub-url.ts';

/** The value of HTTPS_PROXY, if the way to a hub leads through it. */
export async function proxyFor(url: URL): Promise<string | null> {
  const host = bareHost(url.hostname);
  const proxy = !isLoopback(host) && (process.env.https_proxy || process.env.HTTPS_PROXY);
  if (!proxy) return null;
  const { isExempt } = await import('./proxy-tunnel.ts');
  return isExempt(host, Number(url.port || 443), process.env.no_proxy || process.env.NO_PROXY || '') ? null : proxy;
}
