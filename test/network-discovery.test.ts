import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { shellWord } from '../src/protocol/quote.ts';
import { startScratch } from './kit/stack.ts';
import { end, firstLine, gangwayCommand, run } from './kit/stack-process.ts';

const ROOT = join(import.meta.dirname, '..');
const env = { PATH: `${process.env.PATH}:/usr/sbin:/sbin` };

function start(command: string[], more: NodeJS.ProcessEnv = env) {
  const running = run(command, { env: more, cwd: ROOT, stdin: null });
  onTestFinished(() => end(running, 'SIGKILL'));
  return running;
}

/** Two network namespaces with one cable between them and no way out. Gives what to put before a command in each. */
async function cable() {
  async function namespace(...unshare: string[]) {
    const holder = start([...unshare, 'sh', '-c', 'echo $$; exec cat']);
    const pid = await firstLine(holder);
    return { pid, enter: ['nsenter', '-t', pid, '-U', '-n', '--preserve-credentials'] };
  }
  const left = await namespace('unshare', '-rn');
  const right = await namespace(...left.enter, 'unshare', '-n');
  const ip = ({ enter: [program = '', ...args] }: typeof left, ...lines: string[]) =>
    execFileSync(program, [...args, 'ip', '-batch', '-'], { env, input: `${lines.join('\n')}\n` });
  ip(left, `link add name lan type veth peer name lan netns ${right.pid}`);
  for (const [index, side] of [left, right].entries())
    ip(side, `addr add 192.0.2.${index + 1}/24 dev lan`, 'link set lan up', 'link set lo up');
  // The kernel takes up to a second to tell of a carrier, and until then programs do not see the interface.
  await expect.poll(() => [left, right].every((side) => ip(side, 'link show lan').includes('state UP'))).toBe(true);
  return [left.enter, right.enter] as const;
}

async function computer(enter: string[], more: NodeJS.ProcessEnv = {}) {
  const scratch = await startScratch();
  onTestFinished(() => scratch.close());
  const all = { ...scratch.env, ...more };
  const cli = (...args: string[]) => start([...enter, ...gangwayCommand(), ...args], all);
  const inTerminal = (...args: string[]) =>
    start([...enter, 'script', '-qec', [...gangwayCommand(), ...args].map(shellWord).join(' '), '/dev/null'], all);
  return { cli, inTerminal, home: scratch.home };
}

const script = (enter: string[], code: string) => start([...enter, process.execPath, '-e', code]);

const claims = (urls: unknown[]) => `
  const bonjour = new (require('bonjour-service'))({ interface: '192.0.2.1', bind: '0.0.0.0' });
  for (const [index, url] of ${JSON.stringify(urls)}.entries())
    bonjour.publish({ name: 'claim' + index, type: 'gangway', port: 1, txt: url ? { url } : undefined, probe: false });
  bonjour.server.mdns.on('query', () => torn.send(Buffer.from('torn'), 5353, '224.0.0.251'));
  const torn = require('dgram').createSocket('udp4');
  torn.bind(0, '192.0.2.1', () => console.log('ready'));`;

test('join finds only the hub that announces itself, and asks about its key before going on', async () => {
  const [there, here] = await cable();
  const [open, closed, quiet, laptop] = await Promise.all([
    computer(there),
    computer(there),
    computer(there, { GANGWAY_MDNS: 'off' }),
    computer(here),
  ]);
  const bad = [null, 'javascript:alert(1)', 'http://192.0.2.1', 'http://127.0.0.1:1', 'https://192.0.2.1/\x1b[2J'];
  const listener = script(
    here,
    `new (require('bonjour-service'))({ interface: '192.0.2.2', bind: '0.0.0.0' })
      .find({ type: 'gangway' }, ({ name, host, txt }) => console.log(JSON.stringify([name, host, txt])))`,
  );
  const commands = [
    open.cli('hub', '--host', '0.0.0.0', '--port', '7001'),
    closed.cli('hub', '--port', '7002'),
    quiet.cli('hub', '--host', '0.0.0.0', '--port', '7003'),
    script(there, claims(bad)),
  ];
  await Promise.all(commands.map(firstLine));
  const url = 'https://192.0.2.1:7001';
  await expect.poll(listener.stdout).toMatch(/\["(gangway-\w{8})","\1\.local",\{"url":"https:\/\/192.0.2.1:7001"\}\]/);

  const hubs = [{ url, from: '192.0.2.1' }];
  const token = readFileSync(open.home.ownerToken, 'utf8').trim();
  const curl = ['curl', '-sk', '-XPOST', '-H', '@-', `${url}/api/v1/network/discovery`];
  const [listed, looked] = await Promise.all([
    laptop.cli('join', '--json'),
    run([...here, ...curl], { env, stdin: `authorization: Bearer ${token}` }),
  ]);
  expect([listed, looked].map(({ stdout }) => JSON.parse(stdout))).toEqual([{ hubs }, { hubs }]);

  const joining = laptop.inTerminal('join');
  await expect.poll(joining.stdout).toContain('Which one?');
  joining.child.stdin.write('1\n');
  await expect.poll(joining.stdout).toContain('show the same key?');
  joining.child.stdin.write('y\n');
  await expect.poll(joining.stdout).toContain('Your code is');
});

test('a flood of claims is cut short, and a hub runs on when the mDNS port is taken', async () => {
  const [there, here] = await cable();
  const [flooded, blocked] = await Promise.all([computer(there), computer(here)]);
  const flood = Array.from({ length: 30 }, (_, index) => `https://192.0.2.1:${8000 + index}`);
  const taker = script(here, `require('dgram').createSocket('udp4').bind(5353, () => console.log('ready'))`);
  await Promise.all([script(there, claims(flood)), taker].map(firstLine));
  const hub = blocked.cli('hub', '--host', '192.0.2.2');
  await firstLine(hub);
  const [many, none] = await Promise.all([flooded.cli('join', '--json'), blocked.cli('join')]);
  expect(JSON.parse(many.stdout).hubs).toHaveLength(20);
  expect(none).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('5353') });
  expect((await blocked.cli('doctor', '--firewall')).stdout).toMatch(/ufw allow 7470\/tcp\s+sudo ufw allow 5353\/udp/);
  await end(hub);
  expect((await hub).code).toBe(0);
});

test('a name that has no address fails at DNS', async () => {
  const nowhere = await computer(['unshare', '-rn']);
  const { code, stdout } = await nowhere.cli('doctor', '--url', 'https://hub.invalid');
  expect({ code, stdout }).toEqual({ code: 1, stdout: expect.stringMatching(/^FAIL +DNS .*hub\.invalid.*\n$/) });
});
