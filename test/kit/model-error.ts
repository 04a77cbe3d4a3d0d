import type { ServerResponse } from 'node:http';
import type { Reply } from './model.ts';

/** Writes a reply that is an error, and says whether it was one. `shape` makes the body, unless the script gives it. */
export function writeError(
  response: ServerResponse,
  { error, headers }: Reply,
  shape: (message: string, status: number) => unknown = (message) => ({ error: { message } }),
): boolean {
  if (!error) return false;
  const { status, message = `Scripted error ${status}`, body = shape(message, status) } = error;
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  return true;
}
