import { appendFileSync, statSync } from 'node:fs';
import { type Deed, LINES, seededId, seedFile, seedOpencode } from '../test/kit/history-seed.ts';
import { language, YEAR_MS } from './search-seed.ts';

const OUTPUT_PER_WORDS = 9;

/** Seeded. Of what it gives, about a tenth is words and commands, all different, and the rest tools' output. */
function conversations() {
  const { random, message, identifier, path, word } = language(7);
  const line = () => `${path()}:${Math.floor(random() * 900)}:\tconst ${identifier()} = ${word()}("${word()}");\n`;
  const output = Array.from({ length: 20_000 }, line).join('');
  const paragraphs = (most: number) => Array.from({ length: 1 + random() * most }, message).join('\n\n');
  return function* deeds(bytes: number): Generator<Deed> {
    for (let left = bytes; left > 0; ) {
      const [asked, answer, command] = [paragraphs(3), paragraphs(12), `grep -rn ${identifier()} ${path()}`];
      const length = (asked.length + answer.length + command.length) * OUTPUT_PER_WORDS;
      const from = Math.floor(random() * (output.length - length));
      yield { role: 'user', text: asked };
      yield { command, output: output.slice(from, from + length) };
      yield { role: 'assistant', text: answer };
      left -= length * (1 + 1 / OUTPUT_PER_WORDS) * 1.1;
    }
  };
}

/** A year of sessions of very unequal size: 6 in 10 of Claude Code, 3 of Codex and 1 of OpenCode. Gives their bytes. */
export function seedStores(home: string, sessions: number, bytes: number): number {
  const [deeds, { random }] = [conversations(), language(11)];
  const { database, put } = seedOpencode(home);
  let total = 0;
  database.exec('begin');
  for (let nth = 0; nth < sessions; nth++) {
    const at = Math.floor(Date.now() - YEAR_MS * (1.01 - nth / sessions));
    const all = [...deeds((bytes / sessions) * 4 * random() ** 3)];
    if (nth % 10 === 0) for (const [part, deed] of all.entries()) put(`ses_${nth}`, part, at + part * 1000, deed);
    else total += statSync(seedFile(home, nth % 10 < 4 ? 'codex' : 'claude-code', seededId(nth), at, all)).size;
  }
  database.exec('commit');
  const { size } = database.prepare('select sum(octet_length(data)) as size from part').get();
  database.close();
  return total + size;
}

/** One very long session of Claude Code. Gives its key. */
export function seedLongSession(home: string, bytes: number): string {
  const [id, at] = [seededId(999_999), Date.now() - YEAR_MS / 2];
  const path = seedFile(home, 'claude-code', id, at, []);
  const stretch = [...conversations()(Math.min(bytes, 5e6))]
    .map((deed, nth) => LINES['claude-code'](deed, at + nth))
    .join('');
  while (statSync(path).size < bytes) appendFileSync(path, stretch);
  return `claude-code:${id}`;
}
