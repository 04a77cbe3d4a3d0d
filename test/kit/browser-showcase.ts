import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { scriptDemo, writeSample } from './demo-script.ts';
import { runByHand } from './hand-run.ts';
import type { Pair } from './pair.ts';
import { addPerson } from './people.ts';
import { writeFiles } from './repository.ts';

const DISCOUNT = `const PERCENT_OFF = new Map([
  ['WELCOME', 10],
  ['STAFF', 25],
]);

export function discounted(cents, code) {
  const percent = PERCENT_OFF.get(code?.toUpperCase()) ?? 0;
  return Math.round((cents * (100 - percent)) / 100);
}
`;

const CART = `import { discounted } from './discount.mjs';

export function total(items, code) {
  const cents = items.reduce((sum, item) => sum + item.price * item.quantity, 0);
  return discounted(cents, code);
}
`;

const FINDINGS = `Only \`total\` in \`cart.mjs\` adds up prices, and it **never rounds**:

| Place | Does | Risk |
|---|---|---|
| \`cart.mjs:2\` | Multiplies price by quantity | \`0.1 * 3\` is \`0.30000000000000004\` |
| \`cart.test.mjs:6\` | Tests whole numbers only | Would not notice |

Keep prices in cents, and round once, after any discount.`;

const bash = (command: string, description: string) => ({ tool: 'Bash', input: { command, description } });

async function until(look: () => Promise<unknown>): Promise<void> {
  for (const deadline = Date.now() + 120_000; !(await look()); await delay(200))
    if (Date.now() > deadline) throw new Error(`Two minutes were not enough for ${look}`);
}

/** A day's work on a small shop: conversations, a task in review, an open approval and a hand-run session. */
export async function fillShowcase(pair: Pair) {
  const { call, model, env } = pair;
  const home = env.HOME ?? '';
  const folder = join(home, 'shop');
  const git = (...args: string[]) => execFileSync('git', args, { cwd: folder, env, stdio: 'pipe' });
  writeSample(folder);
  writeFiles(home, { '.gitconfig': '[user]\nname = Owner\nemail = owner@example.com\n' });
  git('init', '-b', 'main');
  git('add', '-A');
  git('commit', '-m', 'Start');
  scriptDemo(model, folder, 0);
  await pair.cli(['allow', folder]);
  await pair.cli(['allow', '--history']);
  await call('PATCH /profile', { body: { username: 'owner', name: 'Owner' } });
  const device = (await call('GET /devices', {})).devices.find(({ label }) => label === 'laptop')?.id ?? '';
  await call('POST /agents', { body: { name: 'guide', device, charter: 'Explain things briefly.' } });
  await call('POST /agents', { body: { name: 'dev', device, mode: 'coding', cwd: folder } });
  for (const name of ['releases', 'support']) await call('POST /rooms', { body: { name } });
  const teammate = await addPerson(pair, 'Teammate');

  async function ask(agent: string, text: string, conversation?: string) {
    const asked = await call('POST /ask', { body: { agent, text, conversation } });
    for await (const { event } of pair.events(asked.turn)) if (event.type === 'ask') break;
    return asked.conversation;
  }
  await ask('guide', 'Explain debounce, with an example');
  const conversation = await ask('dev', 'The cart total is wrong. Please fix the test.');
  git('commit', '-am', 'Count quantities');

  model.script('discount codes', [
    bash(`cat > discount.mjs <<'END'\n${DISCOUNT}END\ncat > cart.mjs <<'END'\n${CART}END`, 'Add the codes'),
    { text: '`total` now takes a discount code. An unknown code changes nothing, and the sum is rounded once.' },
  ]);
  const { task } = await call('POST /tasks', {
    body: { agent: 'dev', text: 'Accept discount codes at checkout', repo: folder, verify: ['node --test'] },
  });
  await until(async () => !/queued|working/.test((await call('GET /tasks/:id', { id: task })).state));

  model.script('prices rounded', [
    { text: 'I will look for arithmetic on prices.', ...bash('grep -n price *.mjs', 'Find uses of price') },
    { tool: 'Read', input: { file_path: join(folder, 'cart.mjs') } },
    { text: FINDINGS },
  ]);
  const prompt = 'Where are prices rounded?';
  const session = `claude-code:${await runByHand('claude-code', { home, cwd: folder, modelUrl: model.url, prompt })}`;

  await ask('dev', 'Thanks. Now tidy up.', conversation);
  const { room } = await call('GET /conversations/:id', { id: conversation });
  return { home, folder, teammate, room, conversation, task, device, session };
}
