import { type Clause, termsOf } from './search-text.ts';

/** A character for private use, which no term of a text has. It keeps a phrase from spanning two lists of terms. */
export const GAP = '\ue001';
/** The longest prefix that an index has an entry for. */
const INDEXED_PREFIX = 3;
const MAX_COMPLETIONS = 16;
const REMEMBERED = 50_000;
const REMEMBERED_CHARS = 12;

/** A stretch between spaces that is more than a plain word with a stop or comma, which FTS5 reads as we would. */
const INTRICATE = /(?<![^ \n])(?![A-Z]?[a-z0-9]{1,79}[.,]?(?![^ \n]))[^ \n]+/g;
/** Paths and most code: no humps, no C++ or C#, and nothing to fold or to cut. */
const LOWER_ASCII = /^[!"$-*,-@[-~]{1,80}$/;
const STOPS = { '.': /[a-z0-9]\.(?![^ \n])/, ',': /[a-z0-9],(?![^ \n])/ };

/** FTS5 splits at ASCII punctuation, so that takes its full-width form, which folding leaves in no term. */
export function encodeTerm(term: string): string {
  return term.replace(/[^a-z0-9\u0080-\uffff]/g, (char) => String.fromCharCode(char.charCodeAt(0) + 0xfee0));
}

/** Makes of each text what FTS5's `ascii` tokenizer reads as `termsOf` it, many times faster than that on prose. */
export function termWriter(): (text: string) => string {
  const known = new Map<string, string[]>();
  function runsOf(stretch: string): string[] {
    let runs = known.get(stretch);
    if (runs) return runs;
    runs = LOWER_ASCII.test(stretch)
      ? [stretch, ...(stretch.match(/[^a-z0-9]+/g) ?? []).map((symbols) => [...encodeTerm(symbols)].join(' '))]
      : termsOf(stretch).map((run) => run.map(encodeTerm).join(' '));
    if (known.size >= REMEMBERED) known.clear();
    // A longer one seldom comes again, and V8 would keep the whole text for it.
    if (stretch.length <= REMEMBERED_CHARS) known.set(stretch, runs);
    return runs;
  }
  return (text) => {
    const others = new Set<string>();
    for (const [stop, pattern] of Object.entries(STOPS)) if (pattern.test(text)) others.add(encodeTerm(stop));
    const words = text.replace(INTRICATE, (stretch) => {
      const runs = runsOf(stretch);
      for (const run of runs.slice(1)) others.add(run);
      return runs[0] ?? '';
    });
    return [words, ...others].join(` ${GAP} `);
  };
}

/** The first term of the index that is not before `from`. */
type TermFrom = (from: string) => Promise<string | undefined>;

/** The FTS5 phrases of which any one meets a clause. None if nothing can. */
export async function alternativesOf({ phrases, prefix }: Clause, termFrom: TermFrom): Promise<string[]> {
  const alternatives: string[] = [];
  for (const phrase of phrases) {
    const terms = phrase.map(encodeTerm);
    const whole = prefix ? await completionsOf(terms.at(-1) ?? '', termFrom) : terms.slice(-1);
    if (whole) alternatives.push(...whole.map((last) => `"${[...terms.slice(0, -1), last].join(' ')}"`));
    else alternatives.push(`"${terms.join(' ')}" *`);
  }
  return alternatives;
}

/** The FTS5 query for one alternative of each list, or null if nothing can match. */
export function matchOf(required: string[][]): string | null {
  if (required.length === 0 || required.some((alternatives) => alternatives.length === 0)) return null;
  return required.map((alternatives) => `(${alternatives.join(' OR ')})`).join(' AND ');
}

/**
 * The terms that begin with a prefix, or null to leave it to FTS5. For a prefix that is not indexed, FTS5 reads every
 * match before it gives the first, while for whole terms it reads only as far as the page goes.
 */
async function completionsOf(prefix: string, termFrom: TermFrom): Promise<string[] | null> {
  if ([...prefix].length <= INDEXED_PREFIX) return null;
  const terms: string[] = [];
  for (let from = prefix; terms.length <= MAX_COMPLETIONS; ) {
    const term = await termFrom(from);
    if (!term?.startsWith(prefix)) return terms;
    terms.push(term);
    from = `${term}!`;
  }
  return null;
}
