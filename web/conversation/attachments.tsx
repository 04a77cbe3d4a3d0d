import { FileText } from 'lucide-react';
import { sizeText, visible } from '../../src/protocol/text.ts';
import type { Attachment } from '../../src/protocol/views.ts';
import { attachmentUrl } from '../hub/call.ts';

export function isPicture({ mediaType }: Attachment): boolean {
  return /^image\/(png|jpeg|gif|webp)$/.test(mediaType);
}

export function Attachments({ attachments }: { attachments: Attachment[] }) {
  return (
    <ul aria-label="Attachments" className="flex flex-wrap items-start gap-2">
      {attachments.map((file) => (
        <li key={file.id} className="max-w-full">
          {isPicture(file) ? (
            <a href={attachmentUrl(file.id)} target="_blank" rel="noreferrer" className="block rounded-lg">
              <img
                src={attachmentUrl(file.id)}
                alt={file.name}
                loading="lazy"
                className="max-h-56 min-h-10 min-w-10 rounded-lg border object-scale-down"
              />
            </a>
          ) : (
            <a
              href={attachmentUrl(file.id)}
              download={file.name}
              className="flex items-center gap-2 rounded-lg border px-3 py-2 text-[13px] hover:bg-panel"
            >
              <FileText className="size-4 shrink-0 text-muted" />
              <span className="truncate font-medium">{visible(file.name)}</span>
              <span className="shrink-0 text-xs text-muted">{sizeText(file.size)}</span>
            </a>
          )}
        </li>
      ))}
    </ul>
  );
}
