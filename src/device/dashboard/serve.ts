import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Home } from '../../home/paths.ts';
import { codeOf, Failure, messageOf } from '../../protocol/failure.ts';
import type { RunningDevice } from '../running-device.ts';

export interface DashboardOptions {
  home: Home;
  port: number;
  webRoot: string;
  version: string;
  logPath: string;
  device: RunningDevice;
  stop(): void;
  restart(): void;
}

/** Listens on loopback only. Its handlers load at the first request, so a dashboard that nobody opens costs little. */
export async function serveDashboard(options: DashboardOptions): Promise<{ url: string; close(): Promise<void> }> {
  let handler: Promise<RequestListener> | undefined;
  const server = createServer((request, response) => {
    handler ??= import('./handler.ts').then(({ createHandler }) => createHandler(options));
    handler.then(
      (handle) => handle(request, response),
      () => {
        handler = undefined;
        response.writeHead(503, { 'content-type': 'text/plain' });
        response.end("Gangway's files have changed since it started. Run `gangway restart`.");
      },
    );
  });
  try {
    await once(server.listen(options.port, '127.0.0.1'), 'listening');
  } catch (error) {
    const busy = codeOf(error) === 'EADDRINUSE';
    const cause = busy ? 'is in use' : `cannot be opened (${messageOf(error)})`;
    const mend = `Run \`gangway ui --port N\`, or set dashboardPort in ${options.home.config}.`;
    throw new Failure(busy ? 'port_in_use' : 'bad_port', `The dashboard's port ${options.port} ${cause}. ${mend}`);
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
