import { Link } from '@tanstack/react-router';
import { File, Image } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { WorkspaceFile } from '../../src/protocol/files.ts';
import { FoldButton } from '../ui/fold-button.tsx';
import { nameOf, placeOf } from './places.ts';

interface Props {
  /** All that are in `folder`, at any depth. */
  files: WorkspaceFile[];
  folder?: string;
  current: string;
}

export const ROW =
  'flex h-7 w-full items-center gap-1.5 rounded-md px-2 text-[13px] -outline-offset-2 hover:bg-hover pointer-coarse:h-10';

export function FileTree({ files, folder = '', current }: Props) {
  const { own, folders } = useMemo(() => split(files, folder), [files, folder]);
  return (
    <ul>
      {[...folders].map(([path, inside]) => (
        <Folder key={path} files={inside} folder={path} current={current} />
      ))}
      {own.map(({ id, path, mediaType }) => {
        const Icon = mediaType.startsWith('image/') ? Image : File;
        return (
          <li key={id}>
            <Link
              {...placeOf(path)}
              title={path}
              className={`${ROW} ${path === current ? 'bg-hover font-medium' : ''}`}
            >
              <Icon className="size-3.5 shrink-0 text-muted" />
              <span className="truncate">{nameOf(path)}</span>
            </Link>
          </li>
        );
      })}
    </ul>
  );
}

function Folder({ files, folder, current }: Required<Props>) {
  const holdsCurrent = `${current}/`.startsWith(folder);
  const [open, setOpen] = useState(holdsCurrent);
  const [seen, setSeen] = useState(current);
  if (seen !== current) {
    setSeen(current);
    setOpen(open || holdsCurrent);
  }
  return (
    <li data-folder={folder}>
      <FoldButton open={open} onClick={() => setOpen(!open)} className={ROW}>
        <span className="truncate">{nameOf(folder.slice(0, -1))}</span>
      </FoldButton>
      {open && (
        <div className="ml-3.5 border-l pl-0.5">
          <FileTree files={files} folder={folder} current={current} />
        </div>
      )}
    </li>
  );
}

function split(files: WorkspaceFile[], folder: string) {
  const own: WorkspaceFile[] = [];
  const folders = new Map<string, WorkspaceFile[]>();
  for (const file of files) {
    const inner = file.path.slice(0, file.path.indexOf('/', folder.length) + 1);
    if (inner && !folders.has(inner)) folders.set(inner, []);
    (folders.get(inner) ?? own).push(file);
  }
  return { own, folders };
}
