// The indexer's process. It takes an order on each line of its input, and ends with that input.
import { createInterface } from 'node:readline';
import { writeIndex } from './database.ts';
import { type Order, type Outcome, type Report, runPass } from './pass.ts';
import { giveWay } from './priority.ts';

const WAITING: Outcome = { more: true, wrote: true, paths: [], problems: {}, retry: false, watched: [] };

const report = (what: Report) => process.stdout.write(`${JSON.stringify(what)}\n`);

giveWay();

createInterface({ input: process.stdin }).on('line', (line) => {
  const order: Order = JSON.parse(line);
  const outcome = writeIndex(order.file, order.anew, (index) =>
    runPass(index, order, (indexing) => report({ indexing })),
  );
  report({ outcome: outcome ?? WAITING });
});
