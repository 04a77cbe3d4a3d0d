import { useQuery } from '@tanstack/react-query';
import { TriangleAlert } from 'lucide-react';
import { useMemo, useState, useSyncExternalStore } from 'react';
import type { ChangedFile } from '../../src/protocol/attempts.ts';
import { visible } from '../../src/protocol/text.ts';
import { ErrorNote } from '../ui/callout.tsx';
import { DiffRows, ROW_PX } from '../ui/diff/diff-lines.tsx';
import { type DiffRow, hunksIn, rowsOf } from '../ui/diff/rows.ts';
import { FoldButton } from '../ui/fold-button.tsx';
import { Loading } from '../ui/spinner.tsx';
import { CommentBox } from './comment-box.tsx';
import type { PatchLoader } from './patch-loader.ts';
import { idOf, type ReviewDraft, spotOf } from './review-draft.ts';

export interface DiffSource {
  task: string;
  head: string;
  load: PatchLoader;
  draft: ReviewDraft;
  readOnly: boolean;
}

/** A page cannot be much taller than a million rows. */
const GUESSED_ROWS = 200;
const NOTE = 'border-t px-3 py-2 text-[13px] text-muted';
const linesIn = ({ added, removed }: ChangedFile) => (added ?? 0) + (removed ?? 0);
/** An added or deleted file has no unchanged lines around its changes. */
const rowsPx = (file: ChangedFile) =>
  Math.min(GUESSED_ROWS, linesIn(file) + (file.status === 'changed' ? 7 : 1)) * ROW_PX;

export const guessedHeight = (file: ChangedFile) => rowsPx(file) + 48;

/** In a name, a line break or a tab would pass for a space. */
export const shownPath = (path: string) => visible(path).replaceAll('\n', '\\n').replaceAll('\t', '\\t');

export function FileDiff({ file, source }: { file: ChangedFile; source: DiffSource }) {
  const { path, from, status, added, removed, runs } = file;
  const [open, setOpen] = useState(true);
  return (
    <section aria-label={shownPath(path)} className="mb-3 overflow-clip rounded-lg border">
      <FoldButton
        open={open}
        markClass="mt-px"
        onClick={() => setOpen(!open)}
        className="sticky top-0 z-1 flex w-full items-start gap-2 bg-panel px-2 py-2 text-left text-xs -outline-offset-2"
      >
        <span className="min-w-0 flex-1 font-mono wrap-anywhere">
          {from !== null && <span className="text-muted">{shownPath(from)} → </span>}
          {shownPath(path)}
        </span>
        {status !== 'changed' && <span className="text-muted">{status}</span>}
        {!!added && <span className="text-good">+{added.toLocaleString('en')}</span>}
        {!!removed && <span className="text-bad">−{removed.toLocaleString('en')}</span>}
      </FoldButton>
      {runs && (
        <p className="flex gap-2 border-t bg-warn-soft px-2 py-1.5 text-xs text-warn">
          <TriangleAlert className="size-4 shrink-0" />
          Git, an editor, a shell or a harness would obey this file without asking. Read it with care.
        </p>
      )}
      {open && linesIn(file) > 0 && <Patch file={file} source={source} />}
      {open && linesIn(file) === 0 && (
        <p className={NOTE}>{added === null ? 'A binary file, which is not shown.' : UNCHANGED[status]}</p>
      )}
    </section>
  );
}

const UNCHANGED = {
  added: 'An empty file.',
  deleted: 'It was empty.',
  moved: 'Moved, with the same text.',
  changed: 'Only its mode has changed.',
};

function Patch({ file, source: { task, head, load, draft, readOnly } }: { file: ChangedFile; source: DiffSource }) {
  const { path } = file;
  const {
    data: patch,
    error,
    refetch,
  } = useQuery({ queryKey: ['task-patch', task, head, path], queryFn: () => load(file) });
  const rows = useMemo(() => rowsOf(hunksIn(patch ?? '')), [patch]);
  // As text, so that typing in a comment does not draw the file again.
  const commented = useSyncExternalStore(draft.subscribe, () =>
    draft
      .get()
      .comments.filter((one) => one.path === path)
      .map(idOf)
      .join('\n'),
  );
  function below(row: DiffRow) {
    const id = commented && idOf(spotOf(path, row));
    if (!id || !commented.split('\n').includes(id)) return null;
    return (
      <div className="border-y bg-panel p-2">
        <CommentBox draft={draft} id={id} />
      </div>
    );
  }

  if (patch === null) return <p className={NOTE}>This change is too large to show. Read it on the device.</p>;
  if (patch === undefined) {
    return (
      <div className="border-t p-2" style={{ minHeight: error ? 0 : rowsPx(file) }}>
        {error ? <ErrorNote error={error} retry={refetch} /> : linesIn(file) > 3 && <Loading />}
      </div>
    );
  }
  if (rows.length === 0)
    return <p className={NOTE}>This file is binary, or too large to show. Read it on the device.</p>;
  return (
    <div className="border-t">
      {readOnly ? (
        <DiffRows rows={rows} />
      ) : (
        <DiffRows rows={rows} below={below} onComment={(row) => draft.open(spotOf(path, row))} />
      )}
    </div>
  );
}
