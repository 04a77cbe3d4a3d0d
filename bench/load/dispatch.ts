import type { Figure } from '../figure.ts';
import { settle, timed } from '../sampling.ts';
import { DEVICES, type Fleet, type Member, OFFLINE, scaled, until } from './fleet.ts';
import type { Seeder } from './seed.ts';

const CALLERS = 64;
const BUSY_DEVICES = Math.min(scaled(200), DEVICES / 2);
const [QUEUED, FINISHED] = [scaled(100_000), scaled(1_000_000)];
/** Runs of the same work differ by about this much. */
const NO_SLOWER = 1.15;

/** Milliseconds for 1,000 turns. */
type Cost = { elapsed: number; processor: number };

/** Short turns with empty tables, then with a long queue, then with a long past as well. */
export async function dispatch(fleet: Fleet, seeder: Seeder, turns: number): Promise<Figure[]> {
  const { members } = fleet;
  const finished = (): number => members.reduce((sum, { device }) => sum + device.finished, 0);

  async function cost(count: number, work: () => Promise<unknown>): Promise<Cost> {
    await settle(() => fleet.pids());
    const before = fleet.processorMs();
    const elapsed = await timed(work);
    return { elapsed: (elapsed / count) * 1_000, processor: ((fleet.processorMs() - before) / count) * 1_000 };
  }

  async function drain(count: number, first: number, devices: number, queued = count): Promise<Cost> {
    // A report that the hub has yet to handle would start on them before the clock does.
    await settle(() => fleet.pids());
    const goal = finished() + count;
    await seeder.turns('queued', queued, first, devices);
    return cost(count, () => {
      for (const { device } of members.slice(first, first + devices)) device.report();
      return until('the queue to drain', () => finished() >= goal);
    });
  }

  function ask(count: number): Promise<Cost> {
    let asked = 0;
    async function caller(): Promise<void> {
      while (asked < count) {
        const { seat, client } = members[(asked++ * 7) % (DEVICES - 2)] as Member;
        await client.follow(seat, await client.ask(seat, 'Does the build pass?'));
      }
    }
    return cost(count, () => Promise.all(Array.from({ length: CALLERS }, caller)));
  }

  /** The last device works off the head of its queue, and then keeps its folder busy. */
  function drainOne(queued: number): Promise<Cost> {
    const count = Math.min(Math.ceil(turns / 4), queued);
    if (queued > count) (members.at(-1) as Member).device.allowance = count;
    return drain(count, DEVICES - 1, 1, queued);
  }

  const round = async () => ({ drained: await drain(turns, 0, BUSY_DEVICES), asked: await ask(turns) });
  await seeder.giveFolder((members.at(-1) as Member).seat);
  await drain(Math.ceil(turns / 2), 0, BUSY_DEVICES);
  await ask(Math.ceil(turns / 2));
  const [empty, short] = [await round(), await drainOne(Math.ceil(turns / 4))];
  await seeder.turns('queued', Math.ceil(QUEUED / 2), DEVICES, OFFLINE);
  const [long, queued] = [await drainOne(Math.ceil(QUEUED / 2)), await round()];
  await seeder.turns('done', FINISHED, 0, DEVICES);
  const past = await round();

  const kinds = { drained: `from the queues of ${BUSY_DEVICES} devices`, asked: 'asked and followed to their end' };
  return [
    ...(['drained', 'asked'] as const).flatMap((kind) => [
      ...figures(`1,000 short turns ${kinds[kind]}`, empty[kind]),
      ...figures(`With ${QUEUED} queued`, queued[kind], empty[kind]),
      ...figures(`With ${FINISHED} finished as well`, past[kind], empty[kind]),
    ]),
    ...figures('1,000 short turns one after another, in one folder', short).map(({ target: _, ...figure }) => figure),
    ...figures(`With ${Math.ceil(QUEUED / 2)} queued on that device`, long, short),
  ];
}

function figures(name: string, { elapsed, processor }: Cost, base?: Cost): Figure[] {
  const against = (key: keyof Cost) => base && { name: 'without', value: base[key] };
  const target = base ? { times: NO_SLOWER } : { atMost: 2_000 };
  return [
    {
      name: `${name} (${Math.round(1e6 / elapsed)} a second)`,
      unit: 'ms',
      value: elapsed,
      reference: against('elapsed'),
      target,
    },
    { name: 'The same, processor time', unit: 'ms', value: processor, reference: against('processor') },
  ];
}
