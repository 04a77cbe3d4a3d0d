import { randomInt } from 'node:crypto';
import pg from 'pg';
import { LOCKS } from '../db/locks.ts';
import { settingsFor } from '../db/postgres.ts';
import type { Vault } from '../db/vault.ts';
import type { Message } from './messages.ts';

const CHANNEL = 'gangway';
/** PostgreSQL takes less than 8,000 bytes in a notification. */
const PIECE_CHARS = 7_900;
const MAX_UNSENT_CHARS = 64 * 2 ** 20;
const ROLL_CALL_MS = 1_000;
/** After this much silence the server ends the session, and we give up on the server. */
const SILENCE_MS = 15_000;

/** The ids of the replicas that are running. */
export const ALIVE = `select objid::bigint as id from pg_locks where locktype = 'advisory' and classid = ${LOCKS.replicas}
  and granted and database = (select oid from pg_database where datname = current_database())`;

const END_STALLED = `select pg_terminate_backend(pid) from pg_stat_activity
  where datname = current_database() and usename = current_user
  and state = 'idle in transaction' and state_change < now() - interval '2 seconds'
  and pid in (select pid from pg_locks where locktype = 'advisory' and classid = ${LOCKS.writes} and granted)`;

export interface WireListener {
  heard(message: Message, from: number): void;
  rollCall(alive: Set<number>): void;
  /** Called once, and never after `close`. */
  lost(cause: unknown): void;
}

/**
 * One connection's life as a replica: it holds a lock by which the others know that it is alive, and carries messages
 * in notifications. They are encrypted, since the server may log them or spill them to its disk.
 */
export class Wire {
  readonly id = randomInt(1, 2 ** 31);
  private readonly client: pg.Client;
  private unsent: { channel: string; messages: string[] }[] = [];
  private unsentChars = 0;
  private work = Promise.resolve();
  private readonly pieces = new Map<number, string>();
  private timer?: NodeJS.Timeout;
  ended = false;

  constructor(
    url: string,
    private readonly vault: Vault,
    private readonly listener: WireListener,
  ) {
    this.client = new pg.Client({ ...settingsFor(url), query_timeout: SILENCE_MS });
    this.client.on('error', (error) => this.fail(error));
    this.client.on('notification', ({ payload = '' }) => this.hear(payload));
  }

  /** Rejects, and tells the listener too, if it cannot. */
  async open(): Promise<void> {
    await this.enqueue(async () => {
      await this.client.connect();
      // The idle timeout cannot end a session that is stuck sending notifications to a frozen replica.
      await this.client.query(`set idle_session_timeout = ${SILENCE_MS}; set tcp_user_timeout = ${SILENCE_MS};
        set synchronous_commit = off;
        listen ${CHANNEL}; listen ${CHANNEL}_${this.id}; select pg_advisory_lock(${LOCKS.replicas}, ${this.id})`);
    });
    await this.callRoll();
  }

  tell(message: Message, to?: number): void {
    if (this.ended) return;
    const [channel, text] = [to ? `${CHANNEL}_${to}` : CHANNEL, JSON.stringify(message)];
    const last = this.unsent.at(-1);
    if (last?.channel === channel) last.messages.push(text);
    else this.unsent.push({ channel, messages: [text] });
    this.unsentChars += text.length;
    if (this.unsentChars > MAX_UNSENT_CHARS) this.fail(new Error('PostgreSQL takes notifications too slowly.'));
    // What gathers while one query is under way goes in the next.
    else if (!last) this.enqueue(() => this.send()).catch(() => {});
  }

  /** Ends the transactions that hold up writes and do nothing. The pool may have no connection left for this. */
  endStalled(): void {
    this.enqueue(async () => void (await this.client.query(END_STALLED))).catch(() => {});
  }

  async close(): Promise<void> {
    await this.work;
    this.ended = true;
    clearTimeout(this.timer);
    await this.client.end();
  }

  fail(cause: unknown): void {
    if (this.ended) return;
    this.ended = true;
    clearTimeout(this.timer);
    this.client.end().catch(() => {});
    this.listener.lost(cause);
  }

  private enqueue(work: () => Promise<void>): Promise<void> {
    const done = this.work.then(work);
    this.work = done.catch((error) => this.fail(error));
    return done;
  }

  private callRoll(): Promise<void> {
    return this.enqueue(async () => {
      const { rows } = await this.client.query<{ id: number }>({ name: 'alive', text: ALIVE });
      if (this.ended) return;
      this.timer = setTimeout(() => this.callRoll().catch(() => {}), ROLL_CALL_MS).unref();
      this.listener.rollCall(new Set(rows.map(({ id }) => id)));
    });
  }

  private async send(): Promise<void> {
    const [channels, payloads]: [string[], string[]] = [[], []];
    for (const { channel, messages } of this.unsent) {
      const sealed = this.vault.seal(`[${messages.join()}]`, ['replica', String(this.id)]);
      for (let at = 0; at < sealed.length; at += PIECE_CHARS) {
        channels.push(channel);
        payloads.push(
          `${this.id} ${at + PIECE_CHARS < sealed.length ? '+' : '.'} ${sealed.slice(at, at + PIECE_CHARS)}`,
        );
      }
    }
    this.unsent = [];
    this.unsentChars = 0;
    const text = 'select count(pg_notify(channel, payload)) from unnest($1::text[], $2::text[]) as n(channel, payload)';
    await this.client.query({ name: 'tell', text, values: [channels, payloads] });
  }

  private hear(payload: string): void {
    const [sender, more, piece] = payload.split(' ');
    const from = Number(sender);
    if (from === this.id || this.ended) return;
    const sealed = (this.pieces.get(from) ?? '') + piece;
    this.pieces.set(from, sealed);
    if (more === '+') return;
    this.pieces.delete(from);
    const messages = JSON.parse(this.vault.open(sealed, ['replica', String(from)]) ?? '[]') as Message[];
    for (const message of messages) this.listener.heard(message, from);
  }
}
