import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';

const DEBIAN = '/usr/lib/postgresql';

/** Debian keeps the server's programs off the PATH. */
function program(name: string): string {
  const [newest] = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  return newest ? join(DEBIAN, newest, 'bin', name) : name;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export async function query(url: string, text: string, values: unknown[] = []) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** Makes an empty database on the server at `url`, and gives its URL. */
export async function newDatabase(url: string): Promise<string> {
  const name = `hub_${randomBytes(6).toString('hex')}`;
  await query(url, `create database ${name}`);
  return new URL(name, url).href;
}

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

/** A real server on a free port of loopback. Only a `durable` one waits for the disk. */
export async function startPostgres({ durable = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'gangway-postgres-'));
  // It refuses to run as root.
  const idOf = (flag: string) => Number(execFileSync('id', [flag, 'nobody']));
  const user = process.getuid?.() === 0 ? { uid: idOf('-u'), gid: idOf('-g') } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder, env: { PATH: process.env.PATH } };
  // A language's order of text, as most servers have, so that a query that needs the order of bytes must say so.
  const locale = ['--encoding=UTF8', '--locale=C', '--locale-provider=icu', '--icu-locale=en'];
  execFileSync(program('initdb'), ['-D', folder, '-U', 'gangway', '-A', 'trust', '--no-sync', ...locale], options);
  const port = await freePort();
  const settings = {
    port,
    listen_addresses: '127.0.0.1',
    unix_socket_directories: '',
    fsync: durable,
    max_connections: 200,
  };
  const args = ['-D', folder, ...Object.entries(settings).map(([name, value]) => `--${name}=${value}`)];
  let server: ReturnType<typeof spawn>;
  let log = '';

  function start(): Promise<void> {
    const from = log.length;
    server = spawn(program('postgres'), args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
    return new Promise((resolve, reject) => {
      let ready = false;
      server.once('exit', () => reject(new Error(log.slice(from))));
      server.stderr?.on('data', (chunk) => {
        log += chunk;
        ready ||= log.includes('ready to accept connections', from);
        if (ready) resolve();
      });
    });
  }

  /** `crash` skips the checkpoint, so that the next start recovers from the log. */
  async function stop(how: 'fast' | 'crash' = 'fast'): Promise<void> {
    if (server.exitCode !== null || server.signalCode !== null) return;
    server.kill(how === 'fast' ? 'SIGINT' : 'SIGQUIT');
    await once(server, 'exit');
  }

  await start();
  const url = `postgres://gangway:not-checked@127.0.0.1:${port}/postgres`;
  return {
    url,
    start,
    stop,
    log: () => log,
    newDatabase: () => newDatabase(url),
    async close() {
      await stop('crash');
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
