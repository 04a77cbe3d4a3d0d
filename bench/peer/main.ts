// Runs inside the namespace that cases/peer.ts makes, and prints the figures as JSON.
import type { Figure } from '../figure.ts';
import { withStack } from '../with-stack.ts';
import { compareAtRest } from './at-rest.ts';
import { Hapi } from './hapi.ts';
import { compareInUse } from './in-use.ts';

const figures = await withStack(async (stack, folder): Promise<Figure[]> => {
  const hapi = await Hapi.prepare(stack.model.url);
  try {
    await hapi.start();
    const sides = { stack, folder, hapi, processes: () => [...stack.processes(), ...hapi.scratch.processes()] };
    return [...(await compareAtRest(sides)), ...(await compareInUse(sides))];
  } finally {
    await hapi.scratch.close();
  }
});
console.log(JSON.stringify(figures));
