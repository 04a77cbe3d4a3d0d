// Stands in for cursor-agent, kiro-cli or agy, by the name of its file. It shows what a driver sends and how it takes
// the answers that the vendors describe, and nothing of what the real programs do.
// A prompt that holds `PLAY` and a JSON list is answered with those messages; any other, with what this process got.
const { execFileSync } = require('node:child_process');
const { appendFileSync, existsSync, readFileSync, writeFileSync } = require('node:fs');
const { basename, join } = require('node:path');
const { createInterface } = require('node:readline');

const { env } = process;
const args = process.argv.slice(2);
const read = (...path) => (existsSync(join(...path)) ? readFileSync(join(...path), 'utf8') : null);
const json = (...path) => JSON.parse(read(...path));
const print = (message) => console.log(typeof message === 'string' ? message : JSON.stringify(message));

const vendor = {
  'index.js': {
    version: '2026.11.11-abc1234',
    login: () => read(env.HOME, '.config/cursor/auth.json'),
    settings: () => json(env.CURSOR_CONFIG_DIR, 'cli-config.json'),
  },
  'kiro-cli': {
    version: 'kiro-cli 2.13.0',
    login: () => read(env.XDG_DATA_HOME ?? join(env.HOME, '.local/share'), 'kiro-cli/data.sqlite3'),
    settings: () => json(env.KIRO_HOME, 'agents', `${args[args.indexOf('--agent') + 1]}.json`),
  },
  agy: {
    version: '1.5.6',
    login: () => read(env.HOME, '.gemini/antigravity-cli/antigravity-oauth-token'),
    settings: () => ({
      ...json(env.HOME, '.gemini/antigravity-cli/settings.json'),
      ...json(env.HOME, '.gemini/config/mcp_config.json'),
      hook: json(env.HOME, '.gemini/config/hooks.json').gangway.PreToolUse[0],
    }),
  },
}[basename(__filename)];

function report(prompt) {
  const script = 'cat ~/.config/cursor/auth.json /run/gangway/private/login/* 2>/dev/null; echo ran';
  const command = existsSync('/run/gangway') ? execFileSync('bash', ['-c', script]).toString() : null;
  const seen = { args, prompt, cwd: process.cwd(), login: vendor.login(), settings: vendor.settings(), command };
  return JSON.stringify(seen);
}

/** False when the script ends in `hang`. */
async function play(prompt, say, send) {
  const script = /PLAY(\[.*\])$/s.exec(prompt)?.[1];
  if (!script) say(report(prompt));
  for (const step of JSON.parse(script ?? '[]')) {
    if (step === 'hang') return false;
    if (step.write) writeFileSync(step.write, 'x');
    else if (step.exit) process.exit(step.exit);
    else await send(step);
  }
  return true;
}

function antigravity() {
  const say = (text) => print({ event: 'step_update', step_update: { step_type: 'agent_response', text_delta: text } });
  print({ event: 'init', conversation_id: 'c' });
  createInterface(process.stdin).on('line', async (line) => {
    if (await play(JSON.parse(line).message.content, say, print))
      print({ event: 'result', result: { status: 'SUCCESS' } });
    else setInterval(() => {}, 1000);
  });
}

function acp() {
  const send = (message) => print({ jsonrpc: '2.0', ...message });
  const update = (update) => send({ method: 'session/update', params: { sessionId: 's', update } });
  const say = (text) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
  const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, optionId: kind }));
  let answer;
  let prompted;
  async function step(step) {
    if (typeof step === 'string') return print(step);
    if (!step.ask && !step.method) return step.say ? say(step.say) : update(step);
    const permission = {
      method: 'session/request_permission',
      params: { sessionId: 's', toolCall: step.ask, options },
    };
    send({ id: 'p', ...(step.ask ? permission : step) });
    say(`${await new Promise((resolve) => (answer = resolve))};`);
  }
  createInterface(process.stdin).on('line', async (line) => {
    const { id, method, params, result } = JSON.parse(line);
    if (result) return answer(result.outcome.optionId ?? JSON.stringify(result.outcome));
    if (method === 'session/cancel') return send({ id: prompted, result: { stopReason: 'cancelled' } });
    if (method !== 'session/prompt') {
      const agentCapabilities = { loadSession: true, mcpCapabilities: { http: true } };
      return send({ id, result: { protocolVersion: 1, agentCapabilities, sessionId: 's' } });
    }
    prompted = id;
    const prompt = params.prompt.map(({ text }) => text).join('');
    if (await play(prompt, say, step)) send({ id, result: { stopReason: 'end_turn' } });
  });
}

if (existsSync(`${__filename}.log`)) appendFileSync(`${__filename}.log`, `${args[0]}\n`);
if (args[0] === '--version') print(read(`${__filename}.version`) ?? vendor.version);
else if (args[0] === 'status') print({ isAuthenticated: vendor.login() !== null });
else if (args[0] === 'models') print('Available models\n\n\x1b[36mauto\x1b[39m - Auto  (current)\ngpt-5 - GPT-5');
else if (args[0] === 'whoami') print(vendor.login() ? '{"accountType":"BuilderId"}\n\nProfile:\nx' : { account: null });
else if (args.includes('acp')) acp();
else antigravity();
