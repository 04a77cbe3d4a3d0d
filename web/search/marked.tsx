import type { Piece } from '../../src/protocol/search-text.ts';
import { visible } from '../../src/protocol/text.ts';

export function Marked({ pieces }: { pieces: Piece[] }) {
  let offset = 0;
  return pieces.map(({ text, match }) => {
    offset += text.length;
    if (!match) return visible(text);
    return (
      <mark key={offset} className="rounded-xs bg-accent-soft font-medium text-accent">
        {visible(text)}
      </mark>
    );
  });
}
