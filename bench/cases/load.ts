import type { Figure } from '../figure.ts';
import { withFleet } from '../load/fleet.ts';
import { hold, restart, stream } from '../load/hold.ts';

export function measure(): Promise<Figure[]> {
  return withFleet(undefined, async (fleet, seats) => [
    ...(await hold(fleet, seats)),
    ...(await stream(fleet)),
    ...(await restart(fleet)),
  ]);
}
