import type { Indexing } from '../../src/protocol/history.ts';
import { sizeText } from '../../src/protocol/text.ts';
import { Bar } from '../usage/bar.tsx';

export function IndexProgress({ indexing }: { indexing: Indexing | undefined }) {
  if (!indexing) return null;
  const { doneBytes, totalBytes } = indexing;
  return (
    <div className="space-y-1.5">
      <p className="text-xs text-muted tabular-nums">
        Indexing{totalBytes > 0 && `, ${sizeText(doneBytes)} of ${sizeText(totalBytes)}`}. Some may be missing until it
        is done.
      </p>
      <Bar share={doneBytes / Math.max(1, totalBytes)} />
    </div>
  );
}
