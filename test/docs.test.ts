import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { apiReference } from '../scripts/reference-api.ts';
import { cliReference } from '../scripts/reference-cli.ts';
import { wholeProgram } from '../src/cli/program.ts';

const root = join(import.meta.dirname, '..');
const read = (path: string) => readFileSync(join(root, path), 'utf8');
const program = await wholeProgram();
const markdown = new MarkdownIt();
const manual = readdirSync(join(root, 'docs'), { recursive: true, encoding: 'utf8' }).map((path) => join('docs', path));
const pages = new Map(
  ['README.md', 'CHANGELOG.md', ...manual.filter((path) => path.endsWith('.md'))].map((path) => [
    path,
    parse(read(path)),
  ]),
);

function parse(text: string) {
  const blocks = markdown.parse(text, {});
  const tokens = blocks.flatMap((block) => [block, ...(block.children ?? [])]);
  const headings = blocks.filter((_, index) => blocks[index - 1]?.type === 'heading_open');
  return {
    anchors: headings.map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    ),
    links: tokens.flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? []).map(String),
    code: tokens.filter(({ type }) => type === 'fence' || type === 'code_inline').map(({ content }) => content),
  };
}

function leadsSomewhere(page: string, link: string): boolean {
  if (/^[a-z]+:/.test(link)) return true;
  const [file, anchor] = decodeURI(link).split('#');
  const target = file ? join(dirname(page), file) : page;
  return anchor ? pages.get(target)?.anchors.includes(anchor) === true : existsSync(join(root, target));
}

/** What follows each `gangway`, up to a comment, the next command or `--`. */
function commandsIn(code: string): string[] {
  const bare = code.replace(/"[^"$\n]*"|'[^'\n]*'/g, 'TEXT');
  return [...bare.matchAll(/(?<![^\s(`])gangway +(.*?)(?= #|[;&)`]| \| (?!-)|[ []-- |$)/gm)].map(
    ([, rest]) => rest ?? '',
  );
}

function exists(line: string): boolean {
  // These pass their flags on to the role's own command.
  const service = /^service install (up|hub|device) (?!.*--(?:print|user))(.*)/.exec(line);
  if (service) return exists(`${service[1] === 'device' ? 'start' : service[1]} ${service[2]}`);
  const words = line.split(/[\s[\]]+/).filter(Boolean);
  let command: Command = program;
  for (const word of words) {
    const child = command.commands.find((each) => each.name() === word);
    if (!child && /^[a-z]/.test(word) && command.commands.length > 0 && command.registeredArguments.length === 0) {
      return false;
    }
    if (!child) break;
    command = child;
  }
  // A group's flags may be those of its default subcommand.
  const flags = [command, ...command.commands].flatMap(({ options }) => options.flatMap((o) => [o.long, o.short]));
  return words.filter((word) => /^--?[a-z]/i.test(word)).every((flag) => flag === '--help' || flags.includes(flag));
}

test('the references say what the code does; if not, run `npm run docs`', () => {
  expect(read('docs/reference/cli.md')).toBe(cliReference(program));
  expect(read('docs/reference/api.md')).toBe(apiReference());
});

test('every link in the docs leads somewhere', () => {
  const broken = [...pages].flatMap(([page, { links }]) =>
    links.filter((link) => !leadsSomewhere(page, link)).map((link) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
  expect(['gone.md', 'hub.md#gone', '#gone'].filter((link) => leadsSomewhere('docs/api.md', link))).toEqual([]);
});

test('every command in the docs exists, with its flags', () => {
  const unknown = [...pages].flatMap(([page, { code }]) =>
    code.flatMap(commandsIn).flatMap((line) => (exists(line) ? [] : `${page}: gangway ${line}`)),
  );
  expect(unknown).toEqual([]);
  const sample = 'gangway gone && gangway task gone\ngit diff | gangway ask dev "a; b" --gone\ngangway up # --gone';
  expect(commandsIn(sample).map(exists)).toEqual([false, false, false, true]);
});
