import { useQuery } from '@tanstack/react-query';
import { Link, useLocation, useNavigate, useParams } from '@tanstack/react-router';
import { FilePlus, Files, Upload } from 'lucide-react';
import { useRef, useState } from 'react';
import { ABOUT } from '../../src/protocol/file-words.ts';
import { Page, PageBody } from '../shell/page.tsx';
import { Button } from '../ui/button.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { FilePicker } from '../ui/file-picker.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { DeletedFiles } from './deleted-files.tsx';
import { Editor } from './editor.tsx';
import { FileTree } from './file-tree.tsx';
import { FileView } from './file-view.tsx';
import { folderOf, placeOf } from './places.ts';
import { filesQuery } from './queries.ts';
import { Uploads, useUploads } from './uploads.tsx';
import { useDrop, walk } from './use-drop.ts';

/** After the path, `#new` is a file being started there, and an id is a deleted file. */
export function FilesPage() {
  const path = useParams({ strict: false })._splat ?? '';
  const { hash } = useLocation();
  const [navigate, query, uploads] = [useNavigate(), useQuery(filesQuery('present')), useUploads()];
  const picker = useRef<HTMLInputElement>(null);
  const files = query.data ?? [];
  const isFolder = !path || files.some((file) => file.path.startsWith(`${path}/`));
  const folder = path && isFolder ? `${path}/` : folderOf(path);
  const over = useDrop(folder, uploads.add);
  const [creating, id] = [hash === 'new', hash.startsWith('fil_') ? hash : undefined];
  const create = (at: string) => navigate({ ...placeOf(at), hash: 'new' });

  // A file that is open stays open, with any unsaved text, even if a folder takes its name.
  const [opened, setOpened] = useState<string | null>(null);
  const isFile = !isFolder || opened === path;
  if (query.data && opened !== (isFile ? path : null)) setOpened(isFile ? path : null);
  const showsFile = creating || !!id || isFile;

  const actions = (
    <>
      <Button icon={Upload} aria-label="Upload" onClick={() => picker.current?.click()}>
        <span className="max-sm:hidden">Upload</span>
      </Button>
      <Button icon={FilePlus} aria-label="New file" onClick={() => create(folder.slice(0, -1))}>
        <span className="max-sm:hidden">New file</span>
      </Button>
    </>
  );
  const parent = showsFile && (
    <Link {...placeOf('')} activeOptions={{ exact: true }} className="shrink-0 rounded text-muted hover:text-ink">
      Files /
    </Link>
  );
  return (
    <Page title={creating ? 'New file' : showsFile ? path : 'Files'} parent={parent} actions={actions}>
      <FilePicker ref={picker} onPick={(picked) => uploads.add(walk(picked, folder))} />
      <Loaded query={query}>
        {() => (
          <div className={`flex min-h-0 flex-1 max-lg:flex-col-reverse ${over === null ? '' : 'bg-accent-soft'}`}>
            <nav
              aria-label="Files"
              data-folder=""
              className={`overflow-y-auto p-2 lg:w-64 lg:shrink-0 lg:border-r ${showsFile ? 'max-lg:hidden' : 'max-lg:grow'}`}
            >
              <FileTree files={files} current={path} />
              <DeletedFiles />
            </nav>
            <div
              key={`${path}#${creating || id}`}
              className={`flex min-h-0 min-w-0 flex-col lg:flex-1 ${showsFile ? 'flex-1' : 'shrink-0'}`}
            >
              {showsFile ? (
                <PageBody>
                  {creating ? (
                    <Editor
                      from={{ path: isFolder ? folder : path, version: 0, text: '' }}
                      onDone={(saved) => navigate({ ...placeOf(saved?.path ?? folder.slice(0, -1)), replace: true })}
                    />
                  ) : (
                    <FileView path={path} id={id} onCreate={() => create(path)} />
                  )}
                </PageBody>
              ) : (
                <Start paths={files.map((file) => file.path)} onAbout={() => create(ABOUT)} />
              )}
            </div>
          </div>
        )}
      </Loaded>
      <Uploads uploads={uploads} over={over} />
    </Page>
  );
}

function Start({ paths, onAbout }: { paths: string[]; onAbout: () => void }) {
  const hasAbout = paths.some((path) => path.toLowerCase() === ABOUT.toLowerCase());
  return (
    <div className={paths.length > 0 ? 'max-lg:hidden' : ''}>
      <EmptyState icon={Files} title={paths.length > 0 ? 'Choose a file' : 'No files yet'}>
        <p>All members and agents of this workspace share these files. Drop some here to upload them.</p>
        {!hasAbout && (
          <>
            <p>{ABOUT} is the agents' memory: what you write in it, each of them is told.</p>
            <Button tone="primary" onClick={onAbout}>
              Start {ABOUT}
            </Button>
          </>
        )}
      </EmptyState>
    </div>
  );
}
