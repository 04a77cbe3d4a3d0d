import type { Figure } from '../figure.ts';
import { dispatch } from '../load/dispatch.ts';
import { scaled, withFleet } from '../load/fleet.ts';

export function measure(): Promise<Figure[]> {
  return withFleet(undefined, async (fleet, seats, seeder) => {
    await fleet.connect(seats);
    return dispatch(fleet, seeder, scaled(3_000));
  });
}
