import { setMaxListeners } from 'node:events';
import { type Alert, alertFor } from '../../protocol/notifications.ts';
import { alertForQuestion } from '../../protocol/peer-words.ts';
import type { Db, Row } from '../db/tables.ts';
import type { Hub } from '../hub.ts';
import { readItems } from '../inbox/items.ts';
import { readQuestions } from '../peers/questions.ts';
import { push } from './push.ts';
import { remindMinutesOf } from './reminders.ts';
import { liveSubscriptions } from './subscriptions.ts';

const RETRY_MS = 30_000;
const MAX_UNDER_WAY = 50;

interface Waiting {
  id: string;
  expiresAt: number;
  alert: Alert;
}

async function waitingFor(
  db: Db,
  { person, credential, kind }: { person: string; credential: string } & Pick<Row<'credentials'>, 'kind'>,
): Promise<Waiting[]> {
  const items = await readItems(db, { kind: 'person', person, credential: { id: credential, kind }, room: null });
  return [
    ...items.filter(({ canAnswer }) => canAnswer).map((item) => ({ ...item, alert: alertFor(item) })),
    ...(await readQuestions(db, person)).map((question) => ({ ...question, alert: alertForQuestion(question) })),
  ];
}

/**
 * Pushes each open item to the browsers of those who may answer it, and again as a reminder. What is due is read from
 * the tables each time, so a restart loses nothing and repeats nothing.
 */
export class Notifier {
  readonly #hub: Hub;
  readonly #closing = new AbortController();
  readonly #underWay = new Set<Promise<void>>();
  #looking = Promise.resolve();
  #queued = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(hub: Hub) {
    this.#hub = hub;
    setMaxListeners(0, this.#closing.signal);
    hub.bus.on('inbox', this.#wake);
    this.#wake();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#looking;
    await Promise.all(this.#underWay);
    clearTimeout(this.#timer);
  }

  readonly #wake = (): void => {
    if (this.#queued || this.#closing.signal.aborted) return;
    this.#queued = true;
    this.#looking = this.#looking.then(async () => {
      // The viewers of the turn come first.
      await new Promise(setImmediate);
      this.#queued = false;
      const next = await this.#pushWhatIsDue().catch((err) => {
        this.#hub.log.error({ err }, 'notifying failed');
        return Date.now() + RETRY_MS;
      });
      clearTimeout(this.#timer);
      if (next < Infinity) this.#timer = setTimeout(this.#wake, Math.max(0, next - Date.now())).unref();
    });
  };

  /** Resolves with the time at which something is next due. */
  async #pushWhatIsDue(): Promise<number> {
    const { db } = this.#hub;
    let next = Infinity;
    for (const browser of await liveSubscriptions(db).execute()) {
      const { person, credential } = browser;
      const items = await waitingFor(db, browser);
      if (items.length === 0) continue;
      const remindMs = ((await remindMinutesOf(db, person)) ?? Infinity) * 60_000;
      const earlier = await db.selectFrom('pushes').selectAll().where('credential', '=', credential).execute();
      for (const item of items.filter(({ expiresAt }) => expiresAt > Date.now())) {
        const last = earlier.find((row) => row.item === item.id);
        const due = last ? last.at + (last.state === 'trying' ? RETRY_MS : remindMs) : 0;
        if (due > Date.now()) next = Math.min(next, due);
        // The end of any push wakes this again.
        else if (this.#underWay.size < MAX_UNDER_WAY) await this.#start(browser, item, last?.at ?? 0);
      }
    }
    return next;
  }

  async #start(browser: Row<'subscriptions'>, item: Waiting, lastAt: number): Promise<void> {
    const { db, log } = this.#hub;
    const key = { credential: browser.credential, item: item.id };
    const attempt = { at: Date.now(), state: 'trying' } as const;
    const won = await db
      .insertInto('pushes')
      .values({ ...key, ...attempt, expiresAt: item.expiresAt })
      .onConflict((conflict) =>
        conflict.columns(['credential', 'item']).doUpdateSet(attempt).where('pushes.at', '=', lastAt),
      )
      .returning('item')
      .executeTakeFirst();
    // Another replica is pushing it. Should that one fail, the next look finds it due again.
    if (!won) return this.#wake();
    const message = { alert: item.alert, expiresAt: item.expiresAt, signal: this.#closing.signal };
    const sending = push(this.#hub, browser, message)
      .then(async ({ result }) => {
        if (result === 'later') return;
        await db
          .updateTable('pushes')
          .set({ state: 'done' })
          .where((eb) => eb.and(key))
          .execute();
        await db.deleteFrom('pushes').where('expiresAt', '<', Date.now()).execute();
      })
      .catch((err) => log.error({ err }, 'push failed'))
      .finally(() => {
        this.#underWay.delete(sending);
        this.#wake();
      });
    this.#underWay.add(sending);
  }
}
