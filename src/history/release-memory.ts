import { setImmediate } from 'node:timers/promises';

/**
 * V8 keeps the room that steady work made it take, and only the inspector can ask for it back. A session within the
 * process opens no port. It is a full collection, so it is for the end of long work.
 */
export async function releaseMemory(): Promise<void> {
  if (!process.features.inspector) return;
  const { Session } = await import('node:inspector/promises');
  const session = new Session();
  session.connect();
  try {
    await session.post('HeapProfiler.collectGarbage');
    // So that the session is not ended from within its own answer.
    await setImmediate();
  } finally {
    session.disconnect();
  }
}
