import { X } from 'lucide-react';
import { useState } from 'react';
import { authorText } from '../../src/protocol/authors.ts';
import { codeOf, Failure, messageOf } from '../../src/protocol/failure.ts';
import type { WorkspaceFile } from '../../src/protocol/files.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { sizeText } from '../../src/protocol/text.ts';
import { call } from '../hub/call.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Callout } from '../ui/callout.tsx';
import { counted } from '../ui/format.ts';
import { putFile, useRefreshFiles } from './queries.ts';
import type { Picked } from './use-drop.ts';

interface Refused extends Picked {
  why: string;
  /** The file that is in the way. */
  there?: WorkspaceFile;
}

export function useUploads() {
  const [status, setStatus] = useState('');
  const [refused, setRefused] = useState<Refused[]>([]);
  const refresh = useRefreshFiles();
  const dismiss = (path: string) => setRefused((all) => all.filter((one) => one.path !== path));

  async function put({ path, blob }: Picked, base: number): Promise<boolean> {
    dismiss(path);
    setStatus(`Uploading ${path}…`);
    try {
      if (blob.size > LIMITS.fileBytes) throw new Failure('too_large', `It is over ${sizeText(LIMITS.fileBytes)}.`);
      await putFile(path, base, blob);
      return true;
    } catch (error) {
      const there =
        codeOf(error) === 'conflict' ? await call('GET /files/at', { query: { path } }).catch(() => {}) : undefined;
      const why = there ? `Version ${there.version} by ${authorText(there)} is there.` : messageOf(error);
      setRefused((all) => [...all, { path, blob, why, there: there ?? undefined }]);
      return false;
    }
  }

  async function add(picked: AsyncIterable<Picked> | Picked[], base = 0): Promise<void> {
    let count = 0;
    try {
      for await (const one of picked) if (await put(one, base)) count++;
      setStatus(count > 0 ? `Uploaded ${counted(count, 'file')}.` : '');
    } catch (error) {
      setStatus(`The upload stopped after ${counted(count, 'file')}: ${messageOf(error)}`);
    }
    await refresh();
  }

  return { status, refused, add, dismiss };
}

export function Uploads({ uploads, over }: { uploads: ReturnType<typeof useUploads>; over: string | null }) {
  const { status, refused, add, dismiss } = uploads;
  const line = over === null ? status : `Drop to upload to ${over || 'the top folder'}`;
  return (
    <div role="status" className="max-h-[40dvh] shrink-0 space-y-2 overflow-y-auto border-t px-4 py-2 empty:hidden">
      {line && <p className="truncate text-[13px] text-muted">{line}</p>}
      {refused.map((one) => (
        <Callout
          key={one.path}
          tone="warn"
          text={`${one.path} was not uploaded. ${one.why}`}
          action={
            <span className="flex items-center gap-1">
              {one.there && <Button onClick={() => add([one], one.there?.version)}>Replace</Button>}
              <IconButton icon={X} label={`Leave out ${one.path}`} onClick={() => dismiss(one.path)} />
            </span>
          }
        />
      ))}
    </div>
  );
}
