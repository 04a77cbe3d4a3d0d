import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { build, type Plugin } from 'rolldown';
import { isolatedDeclarationSync } from 'rolldown/experimental';
import { licenceTexts } from './licences.ts';

export const ROOT = join(import.meta.dirname, '..');

const NATIVE = ['@photostructure/sqlite', '@lydell/node-pty', /^@anthropic-ai\/claude-agent-sdk-/];

/** What libraries load only for features that we do not use: Fastify's schemas and `inject`, and the add-ons of ws and pg. */
const NEVER_LOADED = [
  '@fastify/ajv-compiler',
  '@fastify/fast-json-stringify-compiler',
  'light-my-request',
  'pg-native',
  'bufferutil',
  'utf-8-validate',
];

/** The sandbox's proxy loads node-forge at once, but uses it only to open TLS connections, which we never ask for. */
const WITHOUT_FORGE: Plugin = {
  name: 'without-forge',
  resolveId: { filter: { id: /^node-forge$/ }, handler: () => '\0forge' },
  load: { filter: { id: /^\0forge$/ }, handler: () => 'export default { pki: {}, asn1: { Class: {}, Type: {} } };' },
};

/** Each is bundled by itself, so that the command's start is not split into more files for what they share. */
const PROGRAMS = { main: 'src/cli/main.ts', 'history-indexer': 'src/history/index/main.ts' };

async function chunksOf([name, source]: [string, string]) {
  const { output } = await build({
    cwd: ROOT,
    input: { [name]: source },
    platform: 'node',
    external: [...NATIVE, ...NEVER_LOADED],
    // The default entry of jsonc-parser is UMD, whose `require` calls no bundler can follow.
    resolve: { alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' } },
    plugins: [WITHOUT_FORGE],
    transform: { target: 'node20.19' },
    write: false,
    output: {
      // CommonJS starts faster than Node's loader of ES modules.
      format: 'cjs',
      dynamicImportInCjs: false,
      entryFileNames: '[name].cjs',
      chunkFileNames: '[name]-[hash].cjs',
      // V8 keeps each file's source in memory, at two bytes a character if one is not Latin-1. Names stay, for stacks.
      minify: { compress: true, mangle: false, codegen: { removeWhitespace: true, asciiOnly: true } },
      comments: false,
    },
  });
  return output.filter((file) => file.type === 'chunk');
}

/** Bundles the command into `dist`, with a chunk for each part that is loaded only when needed. */
export async function buildServer(dist: string): Promise<void> {
  const chunks = (await Promise.all(Object.entries(PROGRAMS).map(chunksOf))).flat();
  mkdirSync(dist, { recursive: true });
  for (const name of readdirSync(dist)) if (name.endsWith('.cjs')) rmSync(join(dist, name));
  for (const chunk of chunks) writeFileSync(join(dist, chunk.fileName), chunk.code);
  writeFileSync(join(dist, 'LICENSES.txt'), licenceTexts(chunks.flatMap((chunk) => chunk.moduleIds)));
  copyFileSync(join(ROOT, 'src/cli/gangway.cjs'), join(dist, 'gangway.cjs'));
  chmodSync(join(dist, 'gangway.cjs'), 0o755);
}

/** Builds `gangway/terminal-client` into `dist`/terminal-client: one ES module, and its declarations. */
export async function buildClient(dist: string): Promise<void> {
  const [from, to] = [join(ROOT, 'src/terminal'), join(dist, 'terminal-client')];
  rmSync(to, { recursive: true, force: true });
  mkdirSync(join(to, 'client'), { recursive: true });
  const sources = readdirSync(join(from, 'client')).filter((name) => !name.endsWith('.test.ts'));
  for (const name of ['wire-types.ts', ...sources.map((source) => `client/${source}`)]) {
    const { code, errors } = isolatedDeclarationSync(name, readFileSync(join(from, name), 'utf8'));
    if (errors[0]) throw new Error(`src/terminal/${name}: ${errors[0].message}`);
    writeFileSync(join(to, name.replace(/\.ts$/, '.d.ts')), code.replace(/\.ts(?=["'];)/g, '.js'));
  }
  await build({
    cwd: ROOT,
    input: join(from, 'client/index.ts'),
    platform: 'neutral',
    transform: { target: 'es2022' },
    output: { format: 'esm', file: join(to, 'index.js') },
  });
}

/** Builds the web app into `dist`/web. */
export async function buildWeb(dist: string): Promise<void> {
  const configFile = join(ROOT, 'web/vite.config.ts');
  if (!existsSync(configFile)) throw new Error(`${configFile} is missing.`);
  const vite = await import('vite');
  // Under a test runner NODE_ENV is "test", which would bundle React's development build.
  const { NODE_ENV } = process.env;
  process.env.NODE_ENV = 'production';
  try {
    const result = await vite.build({
      configFile,
      root: join(ROOT, 'web'),
      logLevel: 'warn',
      build: { outDir: join(dist, 'web'), emptyOutDir: true },
    });
    const files = [result].flat().flatMap((built) => ('output' in built ? built.output : []));
    const modules = files.flatMap((file) => (file.type === 'chunk' ? file.moduleIds : []));
    const styles = join(ROOT, 'node_modules/tailwindcss/index.css');
    writeFileSync(join(dist, 'web/LICENSES.txt'), licenceTexts([...modules, styles]));
  } finally {
    if (NODE_ENV === undefined) delete process.env.NODE_ENV;
    else process.env.NODE_ENV = NODE_ENV;
  }
}
