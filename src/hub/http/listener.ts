import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { Server as TlsServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import type { FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import { bareHost, isLoopback } from '../../home/hub-url.ts';
import type { Home } from '../../home/paths.ts';
import { codeOf, Failure, messageOf } from '../../protocol/failure.ts';
import { Discovery } from '../network/discovery.ts';
import type { Certificate, CertificateFiles } from './certificate.ts';
import type { ListenOptions } from './listen-options.ts';

const EVERYWHERE = ['0.0.0.0', '::'];

/** Where a hub listens, and the names by which it is reached. */
export class Listener {
  /** Where people reach the hub. Known once it is open. */
  url = '';
  /** Plain HTTP on loopback, so that this computer's own commands depend on no name, proxy or certificate. */
  localUrl = '';
  port = 0;
  loopback = true;
  discovery: Discovery | null = null;
  private readonly servers: Server[] = [];
  private readonly endings: (() => void)[] = [];

  private constructor(
    private readonly options: ListenOptions,
    readonly certificate: Certificate | null,
    private readonly log: Logger,
  ) {}

  static async prepare(options: ListenOptions, home: Home, log: Logger): Promise<Listener> {
    const { tls, host, publicUrl } = options;
    if (tls.kind === 'none' || tls.kind === 'proxy') return new Listener(options, null, log);
    const { ownCertificate, readCertificate } = await import('./certificate.ts');
    if (tls.kind === 'given') return new Listener(options, readCertificate(tls), log);
    const names = new Set([publicUrl ? bareHost(new URL(publicUrl).hostname) : reachableAt(host), ...computerNames()]);
    return new Listener(options, await ownCertificate(home.tls, [...names]), log);
  }

  get proxied(): boolean {
    return this.options.tls.kind === 'proxy';
  }

  get pin(): string | null {
    return this.options.tls.kind === 'own' ? (this.certificate?.pin ?? null) : null;
  }

  /** Whether a name other than the one in `url` is this hub's too. Addresses are looked up afresh: they change. */
  alsoAnswersTo(name: string): boolean {
    if (isLoopback(name)) return true;
    if (this.options.publicUrl) return this.proxied && name === this.options.host;
    return this.certificate !== null && computerNames().includes(name);
  }

  async open(app: FastifyInstance, port: number): Promise<void> {
    const { host, publicUrl, tls } = this.options;
    try {
      await app.listen({ host: host === 'localhost' ? '127.0.0.1' : host, port });
    } catch (error) {
      throw cannotListen(error, host, port);
    }
    this.servers.push(app.server);
    const bound = app.server.address() as AddressInfo;
    const name = (tls.kind === 'given' && this.certificate?.name) || reachableAt(host);
    this.url = publicUrl ?? originOf(this.certificate ? 'https' : 'http', name, bound.port);
    this.port = bound.port;
    this.loopback = isLoopback(bound.address);
    const direct = !this.certificate && this.loopback;
    this.localUrl = direct ? originOf('http', bound.address, bound.port) : await this.openLoopback(app);
    if (this.certificate) this.endHandshakes(app.server);
    if (tls.kind === 'given') await this.followRenewals(app.server as TlsServer, tls);
    if (this.options.mdns && !this.loopback) this.discovery = this.discover(bound);
  }

  /** Idle connections are closed too; the others go on. */
  stopAccepting(): void {
    for (const server of this.servers) server.close();
  }

  close(): void {
    for (const end of this.endings.splice(0)) end();
  }

  private discover({ address: bound, port }: AddressInfo): Discovery {
    const named = this.options.publicUrl !== undefined || this.options.tls.kind !== 'own';
    const listensOn = (address: string) => address === bound || EVERYWHERE.includes(bound);
    const urlAt = (address: string) => (named ? this.url : originOf('https', address, port));
    return new Discovery({ port, listensOn, urlAt }, this.log);
  }

  private async openLoopback(app: FastifyInstance): Promise<string> {
    const server = createServer(app.routing).on('upgrade', (...args) => app.server.emit('upgrade', ...args));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    this.servers.push(server);
    this.endings.push(() => server.close().closeAllConnections());
    return originOf('http', '127.0.0.1', (server.address() as AddressInfo).port);
  }

  /** HTTP does not know of a connection until its handshake is over, so a silent one would hold up the hub's exit. */
  private endHandshakes(server: Server): void {
    const sockets = new Set<Socket>();
    server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
    this.endings.push(() => {
      server.on('connection', (socket) => socket.destroy());
      for (const socket of sockets) socket.destroy();
    });
  }

  private async followRenewals(server: TlsServer, files: CertificateFiles): Promise<void> {
    const { readCertificate, watchCertificate } = await import('./certificate.ts');
    const reload = (): void => {
      try {
        server.setSecureContext(readCertificate(files).pem);
      } catch (error) {
        this.log.warn({ cause: messageOf(error) }, 'kept the old certificate');
      }
    };
    this.endings.push(watchCertificate(files, reload));
  }
}

function originOf(scheme: string, host: string, port: number): string {
  return new URL(`${scheme}://${host.includes(':') ? `[${host}]` : host}:${port}`).origin;
}

function addresses() {
  return Object.values(networkInterfaces()).flatMap((each) => each ?? []);
}

function computerNames(): string[] {
  const name = hostname().toLowerCase();
  return [name, `${name.split('.')[0]}.local`, 'localhost', ...addresses().map(({ address }) => address)];
}

function reachableAt(host: string): string {
  if (!EVERYWHERE.includes(host)) return host;
  return addresses().find(({ family, internal }) => family === 'IPv4' && !internal)?.address ?? '127.0.0.1';
}

function cannotListen(error: unknown, host: string, port: number): Failure {
  const code = codeOf(error) ?? '';
  if (['EADDRNOTAVAIL', 'EAFNOSUPPORT', 'EINVAL', 'ENOTFOUND', 'EAI_AGAIN'].includes(code)) {
    return new Failure(
      'bad_host',
      `${host} is not an address of this computer. Give --host one that is, or 0.0.0.0 for all.`,
    );
  }
  const cause = code === 'EADDRINUSE' ? 'is in use' : `cannot be used (${messageOf(error)})`;
  return new Failure('port_busy', `Port ${port} ${cause}. Pick another with --port N, or a free one with --port 0.`);
}
