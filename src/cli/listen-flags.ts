import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { bareHost, checkHubUrl, isLoopback } from '../home/hub-url.ts';
import type { ListenOptions, TlsSource } from '../hub/http/listen-options.ts';
import { Failure, messageOf } from '../protocol/failure.ts';

export type ListenFlags = {
  host?: string;
  publicUrl?: string;
  tlsCert?: string;
  tlsKey?: string;
  behindProxy?: boolean;
};

export const mdnsIsOn = (): boolean => !/^(off|0|false|no)$/i.test(process.env.GANGWAY_MDNS?.trim() ?? '');

export function withListenFlags(command: Command): Command {
  return command
    .option(
      '--host <ADDRESS>',
      'where to listen (default: 127.0.0.1); beyond loopback the hub serves TLS, and announces itself unless GANGWAY_MDNS=off',
      parseHost,
    )
    .option('--public-url <URL>', 'where people and devices reach the hub')
    .option('--tls-cert <FILE>', 'serve this certificate chain (PEM), not one that the hub makes')
    .option('--tls-key <FILE>', "that certificate's private key (PEM)")
    .option('--behind-proxy', 'serve plain HTTP, because a proxy serves TLS at --public-url')
    .hook('preAction', () => void listenOptionsOf(command.opts()));
}

export function listenOptionsOf(flags: ListenFlags): ListenOptions {
  const host = flags.host ?? '127.0.0.1';
  const publicUrl = flags.publicUrl === undefined ? undefined : parseUrl(flags.publicUrl);
  const tls = tlsSourceOf({ ...flags, host, publicUrl });
  if (tls.kind !== 'none' && publicUrl?.startsWith('http:')) {
    throw misuse(`This hub is reached over TLS, so --public-url cannot be ${publicUrl}. Give an https:// URL.`);
  }
  return { host, publicUrl, tls, mdns: mdnsIsOn() };
}

function tlsSourceOf({ host, publicUrl, tlsCert, tlsKey, behindProxy }: ListenFlags & { host: string }): TlsSource {
  if (tlsCert !== undefined || tlsKey !== undefined) {
    if (!tlsCert || !tlsKey) throw misuse('--tls-cert and --tls-key go together. Give a file for each.');
    if (behindProxy) throw misuse('With --behind-proxy the proxy serves TLS. Leave out that flag, or the certificate.');
    return { kind: 'given', cert: resolve(tlsCert), key: resolve(tlsKey) };
  }
  if (behindProxy && !publicUrl)
    throw misuse("--behind-proxy needs the proxy's address. Add --public-url https://NAME.");
  if (behindProxy) return { kind: 'proxy' };
  if (!isLoopback(host)) return { kind: 'own' };
  return { kind: publicUrl?.startsWith('https:') ? 'proxy' : 'none' };
}

const misuse = (message: string) => new Failure('usage', message);

function parseHost(text: string): string {
  const host = bareHost(text);
  const url = `http://${host.includes(':') ? `[${host}]` : host}`;
  if (/^[\w.:-]+$/.test(host) && URL.canParse(url)) return bareHost(new URL(url).hostname);
  throw new InvalidArgumentError('Give an address of this computer without a port, or 0.0.0.0 for all of them.');
}

function parseUrl(text: string): string {
  try {
    return checkHubUrl(text);
  } catch (error) {
    throw misuse(`--public-url: ${messageOf(error)}`);
  }
}
