import { visible } from '../../src/protocol/text.ts';
import { Scrollable } from './scrollable.tsx';

/** What went into a tool call, or came out of it. */
export function CallText({ name, text }: { name: string; text: string | undefined }) {
  return (
    <Scrollable className="max-h-72 bg-panel px-3 py-2">
      <p className="text-xs font-medium text-muted">{name}</p>
      <pre className="text-xs/5 whitespace-pre-wrap wrap-anywhere">
        {text ? visible(text.replaceAll('\r\n', '\n')) : '(nothing)'}
      </pre>
    </Scrollable>
  );
}
