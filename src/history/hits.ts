import type { HistoryHit } from '../protocol/history.ts';
import { type Clause, snippetOf } from '../protocol/search-text.ts';
import type { Match } from './index/queries.ts';
import { wordsOf } from './stores/items.ts';
import { withEachLog } from './stores/stores.ts';

const SNIPPET_CHARS = 200;

/** Reads the matches' words from their stores. One that is no longer there, or cannot be read now, is left out. */
export function hitsOf(matches: Match[], clauses: Clause[], mask: (text: string) => string): HistoryHit[] {
  const hits = new Map<Match, HistoryHit>();
  for (const path of new Set(matches.map((match) => match.path))) {
    const inFile = matches.filter((match) => match.path === path);
    try {
      withEachLog([...new Map(inFile.map((match) => [match.id, match])).values()], (log, place) => {
        for (const match of inFile.filter(({ id }) => id === place.id)) {
          const { session, position, at } = match;
          const [entry] = log.forth(position);
          const item = entry?.items.find(({ id }) => id === match.item);
          if (!item || item.type === 'result' || item.type === 'notice') continue;
          const words = wordsOf(item);
          const shown = mask(words);
          if (shown !== words && !clauses.every((clause) => meets(shown, clause))) continue;
          const snippet = snippetOf(shown, clauses, SNIPPET_CHARS);
          hits.set(match, { session, item: item.id, cursor: String(position), author: item.type, snippet, at });
        }
      });
    } catch {
      // The list of sessions tells why.
    }
  }
  return matches.flatMap((match) => hits.get(match) ?? []);
}

function meets(text: string, clause: Clause): boolean {
  return snippetOf(text, [clause], SNIPPET_CHARS).some(({ match }) => match);
}
