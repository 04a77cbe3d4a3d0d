import { cpSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Kysely } from 'kysely';
import { sqliteDialect } from '../../src/hub/db/sqlite.ts';
import type { Tables } from '../../src/hub/db/tables.ts';
import { catchUp } from '../../src/hub/search/catch-up.ts';
import { casesFor } from '../../test/access/cases.ts';
import { setScene } from '../../test/access/scene.ts';
import { gangwayCommand } from '../../test/kit/stack-process.ts';
import { openFiller } from './filler.ts';
import { seedTalk } from './seed-talk.ts';
import { seedTeam } from './seed-team.ts';
import { seedThings } from './seed-things.ts';

export type Stage = Awaited<ReturnType<typeof setStage>>;
export type Size = 'small' | 'large';

/** A hub in this process with one of everything, and if `large`, a year of a big team's work around that. */
async function setStage(size: Size) {
  const scene = await setScene();
  const { ids, hub } = scene;
  const { call } = scene.people.author;
  cpSync(join(dirname(gangwayCommand()[1]), 'web'), hub.home.root, { recursive: true });
  const cases = casesFor(scene);
  scene.device.report({ slots: 64 });
  const spare = await hub.addDevice('spare', 4, scene.people.author);
  spare.cut();
  const body = { device: ids.device, instance: 'a-process', harness: 'codex', session: 'codex:1' };
  const peer = await call('POST /peers', { body });
  await call('POST /mail', { body: { to: { device: ids.device, session: body.session }, text: 'Hello' } });
  const transfer = await call('POST /transfers', {
    body: { from: spare.welcome.device.id, to: ids.device, path: '/a' },
  });
  await call('POST /schedules/:id/run', { id: ids.schedule });

  if (size === 'large') {
    const fill = openFiller(hub.home.database);
    const team = seedTeam(fill, scene);
    seedTalk(fill, scene, team);
    seedThings(fill, scene, team);
    fill.close();
    const db = new Kysely<Tables>({ dialect: sqliteDialect(hub.home.database) });
    await catchUp(db, () => true);
    await db.destroy();
  }
  return { ...scene, cases, ids: { ...ids, peer: peer.id, transfer: transfer.id, spare: spare.welcome.device.id } };
}

export async function onStage<T>(size: Size, measure: (stage: Stage) => Promise<T>): Promise<T> {
  const stage = await setStage(size);
  try {
    return await measure(stage);
  } finally {
    await stage.hub.close();
  }
}
