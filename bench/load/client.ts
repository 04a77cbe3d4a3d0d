import { Agent, request } from 'node:http';
import type { TurnEvent } from '../../src/protocol/events.ts';
import type { Seat } from './seed.ts';

const SILENCE_MS = 60_000;

/** People's calls to one replica. Not by `fetch`, which would take more of the processor than the hub does. */
export class Client {
  private readonly agent = new Agent({ keepAlive: true });

  constructor(private readonly url: string) {}

  async ask(seat: Seat, text: string): Promise<string> {
    let answer = '';
    const read = (chunk: string): void => {
      answer += chunk;
    };
    await this.call(seat, '/ask', read, JSON.stringify({ agent: seat.agent, text }));
    return (JSON.parse(answer) as { turn: string }).turn;
  }

  /** Reads a turn's events to its end, which must be `done`. */
  async follow(seat: Seat, turn: string, onText?: (text: string) => void): Promise<void> {
    let [rest, status] = ['', 'cut short'];
    await this.call(seat, `/turns/${turn}/events`, (chunk) => {
      const lines = (rest + chunk).split('\n');
      rest = lines.pop() ?? '';
      for (const line of lines.filter((one) => one.startsWith('data: '))) {
        const event = JSON.parse(line.slice('data: '.length)) as TurnEvent;
        if (event.type === 'text') onText?.(event.text);
        if (event.type === 'end') status = event.status;
      }
    });
    if (status !== 'done') throw new Error(`Turn ${turn} was ${status}.`);
  }

  close(): void {
    this.agent.destroy();
  }

  private call(seat: Seat, path: string, read: (chunk: string) => void, body?: string): Promise<void> {
    const headers = {
      authorization: `Bearer ${seat.personToken}`,
      ...(body && { 'content-type': 'application/json' }),
    };
    const options = { agent: this.agent, method: body ? 'POST' : 'GET', headers, timeout: SILENCE_MS };
    return new Promise((resolve, reject) => {
      const call = request(`${this.url}/api/v1${path}`, options, (response) => {
        const refused = (text: string): void => reject(new Error(`${path}: ${response.statusCode} ${text}`));
        response.setEncoding('utf8').on('data', (response.statusCode ?? 0) < 300 ? read : refused);
        response.on('end', resolve).on('error', reject);
      });
      call.on('timeout', () => call.destroy(new Error(`${path}: the hub has gone silent.`)));
      call.on('error', reject).end(body);
    });
  }
}
