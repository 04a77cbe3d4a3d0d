import type { ReactNode } from 'react';
import { ErrorNote } from './callout.tsx';

/** A form's error and buttons. In a dialog they stay in sight, however long the form is. */
export function FormFoot({ error, children }: { error: unknown; children: ReactNode }) {
  return (
    <div className="space-y-3 in-[dialog]:sticky in-[dialog]:-bottom-4 in-[dialog]:-m-4 in-[dialog]:mt-0 in-[dialog]:border-t in-[dialog]:bg-raised in-[dialog]:px-4 in-[dialog]:py-3">
      <ErrorNote error={error} />
      <div className="flex items-center justify-end gap-2">{children}</div>
    </div>
  );
}
