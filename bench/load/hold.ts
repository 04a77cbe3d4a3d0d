import { setTimeout as delay } from 'node:timers/promises';
import type { Figure } from '../figure.ts';
import { median, percentile, settle, timed } from '../sampling.ts';
import { STREAM } from './device.ts';
import { DEVICES, type Fleet, scaled, until } from './fleet.ts';
import type { Seat } from './seed.ts';

const STREAMS = Math.min(scaled(200), DEVICES);
const TOKENS_A_SECOND = 50;
const [IDLE_S, WARM_S, STREAM_S] = [5, 2, 10];

/** Connects the devices, and leaves them idle. */
export async function hold(fleet: Fleet, seats: Seat[]): Promise<Figure[]> {
  const reference = { name: 'no device', value: fleet.memoryMb() };
  await fleet.connect(seats);
  await settle(() => fleet.pids());
  const before = fleet.processorMs();
  await delay(IDLE_S * 1_000);
  return [
    { name: `${DEVICES} idle devices, resident`, unit: 'MB', value: fleet.memoryMb(), reference },
    { name: 'The same, processor time a second', unit: 'ms', value: (fleet.processorMs() - before) / IDLE_S },
  ];
}

/** From a device's send to its viewer's receipt, which are both in this process, on one clock. */
export async function stream(fleet: Fleet): Promise<Figure[]> {
  const gap = Math.floor(DEVICES / STREAMS);
  const members = fleet.members.filter((_, index) => index % gap === 0).slice(0, STREAMS);
  const delays: number[] = [];
  const heard = (text: string): void => void delays.push(performance.now() - Number(text));
  const viewers = Promise.all(
    members.map(async ({ seat, client }) => client.follow(seat, await client.ask(seat, STREAM), heard)),
  );
  await Promise.race([viewers, until('the turns to start', () => members.every(({ device }) => device.stream))]);
  const rate = STREAMS * TOKENS_A_SECOND;
  const total = rate * (WARM_S + STREAM_S);
  const [start, before] = [performance.now(), fleet.processorMs()];
  let memory = 0;
  const sampler = setInterval(() => {
    memory = Math.max(memory, fleet.memoryMb());
  }, 250).unref();
  for (let sent = 0; sent < total; await delay(1)) {
    const due = Math.min(total, ((performance.now() - start) / 1_000) * rate);
    for (; sent < due; sent++) members[sent % STREAMS]?.device.sendToken();
  }
  await Promise.race([viewers, until('the last token', () => delays.length >= total)]);
  const processor = (fleet.processorMs() - before) / (WARM_S + STREAM_S);
  for (const { device } of members) device.endStream();
  await viewers;
  clearInterval(sampler);
  if (delays.length !== total) throw new Error(`${total} tokens were sent, and ${delays.length} arrived.`);
  const warm = delays.slice(rate * WARM_S);
  const name = `${STREAMS} turns at ${TOKENS_A_SECOND} tokens a second, delivery p99`;
  return [
    { name, unit: 'ms', value: percentile(warm, 0.99), target: { atMost: 50 } },
    { name: 'The same, median', unit: 'ms', value: median(warm) },
    { name: 'The same, most resident', unit: 'MB', value: memory, target: { atMost: 300 } },
    { name: 'The same, processor time a second', unit: 'ms', value: processor },
  ];
}

/** Every replica at once. The time includes the hub's own stop and start. */
export async function restart(fleet: Fleet): Promise<Figure[]> {
  const value = await timed(async () => {
    await fleet.stopHubs('SIGTERM');
    await until('the links to close', () => fleet.members.every(({ device }) => !device.ready));
    await fleet.startHubs();
    await fleet.allReady();
  });
  return [
    { name: `From SIGTERM until all ${DEVICES} devices are back`, unit: 'ms', value, target: { atMost: 15_000 } },
    { name: "The same, the new hub's processor time", unit: 'ms', value: fleet.processorMs() },
  ];
}
