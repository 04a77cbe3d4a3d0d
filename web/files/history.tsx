import { useInfiniteQuery, useMutation, useQuery } from '@tanstack/react-query';
import { RotateCcw } from 'lucide-react';
import { useState } from 'react';
import { authorText } from '../../src/protocol/authors.ts';
import { changeText } from '../../src/protocol/file-words.ts';
import type { FileVersion, WorkspaceFile } from '../../src/protocol/files.ts';
import { call } from '../hub/call.ts';
import { Button } from '../ui/button.tsx';
import { ErrorNote } from '../ui/callout.tsx';
import { Diff } from '../ui/diff/diff.tsx';
import { FoldButton } from '../ui/fold-button.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { ShowMore } from '../ui/show-more.tsx';
import { Time } from '../ui/time.tsx';
import { DownloadLink, isEditable, Preview } from './preview.tsx';
import { diffQuery, useRefreshFiles, versionsQuery } from './queries.ts';

export function History({ file }: { file: WorkspaceFile }) {
  const query = useInfiniteQuery(versionsQuery(file.id));
  const [open, setOpen] = useState<number | null>(file.version);
  return (
    <Loaded query={query}>
      {({ pages }) => (
        <>
          <ol aria-label="Versions" className="divide-y rounded-lg border text-[13px]">
            {pages
              .flatMap((page) => page.versions)
              .map((one) => (
                <li key={one.version}>
                  <FoldButton
                    open={open === one.version}
                    onClick={() => setOpen(open === one.version ? null : one.version)}
                    className="flex w-full items-center gap-2 px-3 py-2 text-left -outline-offset-2"
                  >
                    <span className="shrink-0 font-medium">Version {one.version}</span>
                    <span className="min-w-0 flex-1 text-muted wrap-anywhere">
                      {changeText(one)} by {authorText(one)}
                    </span>
                    <Time at={one.createdAt} />
                  </FoldButton>
                  {open === one.version && <Version file={file} shown={one} />}
                </li>
              ))}
          </ol>
          <ShowMore query={query} />
        </>
      )}
    </Loaded>
  );
}

function Version({ file, shown }: { file: WorkspaceFile; shown: FileVersion }) {
  const { id } = file;
  const { version } = shown;
  const [sinceThen, setSinceThen] = useState(false);
  const restoring = useMutation({
    mutationFn: () => call('POST /files/:id/restore', { id, body: { version, base: file.version } }),
    onSettled: useRefreshFiles(),
  });
  const range = sinceThen ? diffQuery(id, version, file.version) : diffQuery(id, undefined, version);
  const diff = useQuery({ ...range, enabled: isEditable(shown) });
  const old = version !== file.version;
  return (
    <div className="space-y-3 px-3 pb-3">
      <div className="flex flex-wrap items-center gap-2">
        {old && (
          <Button icon={RotateCcw} busy={restoring.isPending} onClick={() => restoring.mutate()}>
            Restore version {version}
          </Button>
        )}
        {old && isEditable(shown) && isEditable(file) && (
          <Button onClick={() => setSinceThen(!sinceThen)}>
            {sinceThen ? 'Show its own change' : 'Compare with the newest'}
          </Button>
        )}
        <DownloadLink file={{ ...shown, id }} />
      </div>
      <ErrorNote error={restoring.error} />
      {isEditable(shown) ? (
        <Loaded query={diff}>
          {({ from, to, hunks }) => (
            <Diff label={from ? `From version ${from} to ${to}` : 'As it was first written'} hunks={hunks} />
          )}
        </Loaded>
      ) : (
        shown.mediaType.startsWith('image/') && <Preview file={{ ...shown, id }} />
      )}
    </div>
  );
}
