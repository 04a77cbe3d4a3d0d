import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PASSWORD } from '../../test/kit/people.ts';
import { finishedTask, preparations } from './preparations.ts';
import type { Stage } from './stage.ts';

/** A command line, split at spaces outside double quotes. `< TEXT` at its end is standard input. A function first makes what it needs. */
export type Line = string | (() => Promise<string>);

/** In order, by who runs them. They leave the scene unfit for anything else. */
export function hubLines(stage: Stage, folder: string): ['author' | 'admin' | 'owner', Line[]][] {
  const { ids, hub, people } = stage;
  const { join: joinCode, stoppedTurn, openItem } = preparations(stage);
  const task =
    (verb: string, rest = '') =>
    async () =>
      `task ${verb} ${await finishedTask(stage)}${rest}`;
  writeFileSync(join(folder, 'a.md'), 'Some words\n');
  const each = (first: string, ...rests: string[]) => rests.map((rest) => `${first} ${rest}`);
  const author: Line[] = [
    ...['agent', 'device', 'room', 'member', 'workspace', 'file', 'decision', 'schedule', 'webhook'].map(list),
    ...['job', 'task', 'inbox', 'token', 'fuel', 'budget'].map(list),
    ...each('completion', 'bash', 'offer ag'),
    ...['audit', 'usage', 'search the', 'send --list', 'mcp peers', 'mcp mail codex:1', 'job limits'],
    ...[`turn show ${ids.turn}`, `job show ${ids.job}`, `task show ${ids.task}`, `task diff ${ids.task}`],
    ...each('room', 'read general', 'members general', 'post general Hello', 'add plans --private'),
    ...each('room', 'invite plans member --yes', 'remove plans member', 'rename plans p', 'archive p', 'restore p'),
    ...each('agent', `add more --device ${ids.device}`, 'edit more --model opus', 'remove more'),
    ...each(
      'device',
      'add more',
      'pairing more',
      'edit more --slots 2',
      'deactivate more',
      'activate more',
      'remove more',
    ),
    async () => `device approve ${await joinCode()}`,
    ...each('lanes', '--device spacemark', 'offline codex --device spacemark', 'online codex --device spacemark'),
    'lanes fuel local --device spacemark',
    ...each('file', `put ${folder}/a.md a.md`, 'get a.md', 'history a.md', 'diff a.md', 'move a.md b.md --base 1'),
    ...each('file', 'remove b.md --base 2', 'restore b.md --base 3'),
    ...each('decision', 'add Title Text', `history ${ids.decision}`, `edit ${ids.decision} --base 1 --title New`),
    ...each('decision', `retire ${ids.decision} --base 2`, `restore ${ids.decision} --base 3`),
    ...each('schedule', 'add more Hello --agent ada --cron "0 0 1 1 *"', 'edit more --text Hi', 'pause more'),
    ...each('schedule', 'resume more', 'run more', 'remove more'),
    ...each('webhook', 'add more Hello --agent ada', 'rotate more', 'remove more'),
    ...['token create more', 'token revoke more', 'task add Hello --agent ada', `job cancel ${ids.job}`],
    ...['merge', 'push', 'pr', 'retry'].map((verb) => task(verb)),
    task('hold', ' Later'),
    task('comment', ' Again'),
    task('discard', ' --yes'),
    async () => `task cancel ${(await people.author.call('POST /tasks', { body: { agent: 'ada', text: 'x' } })).task}`,
    async () => `inbox allow ${await openItem('approval')}`,
    async () => `inbox deny ${await openItem('approval')}`,
    async () => `inbox answer ${await openItem('question')} Yes`,
    async () => `turn retry ${await stoppedTurn()}`,
    `turn stop ${ids.turn}`,
    `history continue codex:1 --device ${ids.device}`,
    ...each('workspace', 'add Lab', 'rename Lab Den', `use ${ids.workspace}`),
  ];
  const admin: Line[] = [
    ...each('budget', 'set --person author --usd 50', 'remove --person author'),
    ...each('fuel', 'set openai < a-key-that-is-long-enough', 'remove openai'),
    ...each(
      'member',
      'invite',
      `revoke ${ids.invitation}`,
      'role leaver member',
      'reset leaver',
      'remove leaver --yes',
    ),
    `member password < ${PASSWORD}\n${PASSWORD}\n`,
    `workspace leave ${ids.workspace} --yes`,
    `login --url ${hub.url} --username member < ${PASSWORD}`,
    async () => `pair < ${(await hub.call('POST /devices', { body: { label: 'new' } })).pairing}`,
    'logout --yes',
  ];
  return [
    ['author', author],
    ['admin', admin],
    ['owner', ['hub retention', `backup ${folder}/hub.backup`, `restore ${folder}/hub.backup`]],
  ];
}

const list = (noun: string) => `${noun} list`;

/** For a whole `gangway up` with one agent. What they cost does not depend on a hub's data. */
export const deviceLines = (folder: string): Line[] => [
  ...['status', 'logs', 'doctor', 'open --no-open', 'ui --no-open', `allow ${folder}`, 'accept --yes'],
  ...['secret set KEY < a-long-enough-value', 'secret list', 'secret remove KEY', 'mcp install claude-code'],
  ...[
    'mcp uninstall claude-code',
    'ask dev Hello',
    'transcript --last',
    'history list',
    'service install --print',
    'stop',
  ],
];
