import { useQuery, useQueryClient } from '@tanstack/react-query';
import { useEffect, useMemo } from 'react';
import { type Alert, alertFor, TEST_ALERT } from '../../src/protocol/notifications.ts';
import { alertForQuestion, isPeerQuestion } from '../../src/protocol/peer-words.ts';
import { call } from '../hub/call.ts';
import { inboxQuery, notificationsQuery } from '../hub/queries.ts';
import { peerQuestionsQuery } from '../peers/queries.ts';
import { chime } from './chime.ts';
import { oncePerBrowser } from './once-per-browser.ts';
import { mayNotify } from './permission.ts';
import { currentSubscription, startPush } from './push.ts';
import { showAlert } from './show-alert.ts';
import { isChosen } from './tab-choices.ts';
import { activeWorker } from './worker.ts';

const LOOK_EVERY_MS = 5_000;

interface Waiting {
  id: string;
  createdAt: number;
  expiresAt: number;
  alert: Alert;
}

/** Tells of what waits while a tab is open, and keeps this browser's notifications and subscription current. */
export function useAlerts(): void {
  const client = useQueryClient();
  const items = useWaiting();
  const { endpoint, publicKey, remindMinutes } = useQuery(notificationsQuery).data ?? {};

  useEffect(() => {
    if (!items?.length || remindMinutes === undefined) return;
    const look = () => announce(items, remindMinutes, Boolean(endpoint));
    look();
    const timer = setInterval(look, LOOK_EVERY_MS);
    return () => clearInterval(timer);
  }, [items, remindMinutes, endpoint]);

  useEffect(() => {
    if (items && mayNotify()) closeSettled(items).catch(console.warn);
  }, [items]);

  useEffect(() => {
    if (!endpoint || !publicKey || !mayNotify()) return;
    // A browser may replace its subscription at any time.
    currentSubscription()
      .then(
        async (now) =>
          now?.endpoint === endpoint || client.setQueryData(notificationsQuery.queryKey, await startPush(publicKey)),
      )
      .catch(console.warn);
  }, [endpoint, publicKey, client]);
}

function useWaiting(): Waiting[] | undefined {
  const items = useQuery(inboxQuery).data;
  const questions = useQuery(peerQuestionsQuery).data;
  return useMemo(
    () =>
      items && [
        ...items.map((item) => ({ ...item, alert: alertFor(item) })),
        ...(questions ?? []).map((question) => ({ ...question, alert: alertForQuestion(question) })),
      ],
    [items, questions],
  );
}

function announce(items: Waiting[], remindMinutes: number | null, pushed: boolean): void {
  // A tab that was never touched may play nothing, so it leaves that to another.
  const sound = isChosen('sound') && navigator.userActivation?.hasBeenActive !== false;
  const desktop = isChosen('desktop') && !pushed && mayNotify();
  let rung = false;
  for (const item of items.filter(({ expiresAt }) => expiresAt > Date.now())) {
    const round = remindMinutes ? Math.max(0, Math.floor((Date.now() - item.createdAt) / 60_000 / remindMinutes)) : 0;
    const once = (way: string, act: () => unknown) =>
      oncePerBrowser(`${way}:${item.id}:${round}`, act).catch(console.warn);
    if (desktop) void once('desktop', async () => showAlert(await activeWorker(), item.alert, sound));
    if (!sound) continue;
    void once('sound', () => {
      if (!rung) chime();
      rung = true;
    });
  }
}

async function closeSettled(open: Waiting[]): Promise<void> {
  for (const shown of await (await activeWorker()).getNotifications()) {
    if (shown.tag === TEST_ALERT.tag || open.some(({ id }) => id === shown.tag)) continue;
    // A push may be newer than the list.
    const { state } = isPeerQuestion(shown.tag)
      ? await call('POST /peer-questions/:id/wait', { id: shown.tag, body: {} })
      : await call('GET /inbox/:id', { id: shown.tag });
    if (state !== 'open') shown.close();
  }
}
