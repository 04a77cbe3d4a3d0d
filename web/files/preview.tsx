import { useQuery } from '@tanstack/react-query';
import { Download, FileDown } from 'lucide-react';
import { SHOWN_BYTES } from '../../src/protocol/file-words.ts';
import type { WorkspaceFile } from '../../src/protocol/files.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { sizeText } from '../../src/protocol/text.ts';
import { EmptyState } from '../ui/empty-state.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { CodeBlock } from '../ui/markdown/code-block.tsx';
import { Markdown } from '../ui/markdown/markdown.tsx';
import { nameOf } from './places.ts';
import { contentUrl, textQuery } from './queries.ts';

type Shown = Pick<WorkspaceFile, 'id' | 'path' | 'version' | 'size' | 'mediaType'>;

export function isEditable({ mediaType, size }: Pick<Shown, 'mediaType' | 'size'>): boolean {
  return mediaType === 'text/plain' && size <= SHOWN_BYTES;
}

export function Preview({ file }: { file: Shown }) {
  if (isEditable(file)) return <StoredText file={file} />;
  if (file.mediaType.startsWith('image/'))
    return <img src={contentUrl(file.id, file.version)} alt={file.path} className="max-w-full rounded-lg border" />;
  const why = file.mediaType === 'text/plain' ? 'This text is too large to show.' : 'Only text and pictures are shown.';
  return (
    <EmptyState icon={FileDown} title="No preview">
      <p>{why}</p>
      <DownloadLink file={file} />
    </EmptyState>
  );
}

export function DownloadLink({ file: { id, path, version, size } }: { file: Shown }) {
  return (
    <a
      href={contentUrl(id, version)}
      download={nameOf(path)}
      className="inline-flex items-center gap-1 rounded text-[13px] text-accent hover:underline"
    >
      <Download className="size-3.5" /> Download ({sizeText(size)})
    </a>
  );
}

function StoredText({ file }: { file: Shown }) {
  const query = useQuery(textQuery(file.id, file.version));
  return <Loaded query={query}>{(text) => <TextPreview path={file.path} text={text} />}</Loaded>;
}

export function TextPreview({ path, text }: { path: string; text: string }) {
  const language = /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? '';
  const shown = text.replace(/^\ufeff/, '');
  if (!shown) return <p className="text-muted">This file is empty.</p>;
  if (/^(md|markdown)$/.test(language) && shown.length <= LIMITS.messageChars) return <Markdown text={shown} />;
  return <CodeBlock code={shown} language={language} />;
}
