import type { Figure } from '../figure.ts';
import { dispatch } from './dispatch.ts';
import { scaled, withFleet } from './fleet.ts';
import { hold, restart, stream } from './hold.ts';

/** The work of `load` and `load-dispatch`, with no targets. */
export async function onPostgres(replicas: number): Promise<Figure[]> {
  const figures = await withFleet(replicas, async (fleet, seats, seeder) => [
    ...(await hold(fleet, seats)),
    ...(await stream(fleet)),
    ...(await restart(fleet)),
    ...(await dispatch(fleet, seeder, scaled(1_000))),
  ]);
  return figures.map(({ target: _, ...figure }) => ({ ...figure, name: `PostgreSQL x${replicas}: ${figure.name}` }));
}
