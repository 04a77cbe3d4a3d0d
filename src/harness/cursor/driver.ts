import { childEnvironment } from '../../process/environment.ts';
import { Failure } from '../../protocol/failure.ts';
import { type Model, ModelId } from '../../protocol/lanes.ts';
import { clip } from '../../protocol/text.ts';
import { createAcp } from '../acp/driver.ts';
import type { Driver, Readiness, Setup } from '../driver.ts';
import { parseFields } from '../fields.ts';
import { unready } from '../readiness.ts';
import { VendorProgram } from '../unasked/vendor.ts';
import { answer } from './requests.ts';
import { LABEL, refuses } from './rights.ts';
import { LOGIN, LOGIN_MEND, ownVariables, start } from './start.ts';
import { cursorCallOf } from './tool-call.ts';
import { VARIABLES } from './variables.ts';

const EXPOSURE = `${LABEL}'s file search neither asks nor obeys deny rules, so an agent may be able to read its login. Use an API key with a spending limit.`;

export function createCursor(setup: Setup): Driver {
  const { env } = setup;
  const id = 'cursor';
  const envFor = (folder: string) => ({ ...childEnvironment(env, VARIABLES), ...ownVariables(folder) });
  // The oldest release of which it is on record which calls ask.
  const program = new VendorProgram({ id, minVersion: '2026.10.01', update: 'cursor-agent update', envFor }, setup);

  async function loggedIn(path: string): Promise<boolean> {
    if (VARIABLES.some((name) => env[name])) return true;
    return parseFields(await program.ask(path, ['status', '--format', 'json']))?.isAuthenticated === true;
  }

  async function probe(): Promise<Readiness> {
    const found = await program.find();
    if ('message' in found) return unready(found);
    const known = { version: found.version, source: found.source, exposure: EXPOSURE, problem: null };
    if (!(await loggedIn(found.path))) {
      return { ...known, models: [], loggedOut: { message: `${LABEL} is not logged in.`, command: LOGIN } };
    }
    return { ...known, models: modelsIn(await program.ask(found.path, ['models'])), loggedOut: null };
  }

  const acp = createAcp({
    ...{ id, label: LABEL, probe, refuses, answer },
    async start(spec, stamps) {
      const path = await program.path();
      if (!(await loggedIn(path))) throw new Failure('logged_out', `${LABEL} is not logged in. ${LOGIN_MEND}`);
      return start(path, env, spec, stamps);
    },
    actsUnasked: true,
    toolCall: cursorCallOf,
    // It reports an edit as completed even when a deny rule has stopped it.
    mayGoUnasked: ({ tool }) => tool !== 'Bash',
  });

  return {
    ...acp,
    async open(spec, host) {
      // Its settings reach it through the sandbox alone.
      const why = refuses(spec);
      if (why) throw new Failure('unenforceable_grants', why);
      return acp.open(spec, host);
    },
  };
}

/** Lines such as `gpt-5 - GPT-5 (current)`. */
function modelsIn(text: string): Model[] {
  return [...text.matchAll(/^(\S+) - (.+?)(?: +\((?:current|default)[^)\n]*\))?$/gm)]
    .map(([, id = '', label = '']) => ({ id, label: clip(label, 200) }))
    .filter(({ id }) => ModelId.safeParse(id).success)
    .slice(0, 200);
}
