import { X } from 'lucide-react';
import { type ReactNode, useId, useLayoutEffect, useRef } from 'react';
import { IconButton } from './button.tsx';

const PLACES = {
  centre: 'm-auto max-h-[calc(100dvh-1.5rem)] w-xl max-w-[calc(100vw-1.5rem)] rounded-xl border bg-raised',
  side: 'h-dvh max-h-none w-72 border-r bg-panel',
};

interface Props {
  title: string;
  place?: keyof typeof PLACES;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. The browser traps the focus, handles Escape, and gives the focus back. */
export function Dialog({ title, place = 'centre', onClose, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    (dialog?.querySelector('input') ?? dialog?.querySelector('select'))?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      aria-labelledby={id}
      closedby={place === 'side' ? 'any' : undefined}
      onClose={(event) => event.target === event.currentTarget && onClose()}
      className={`flex-col text-ink shadow-xl backdrop:bg-scrim open:flex ${PLACES[place]}`}
    >
      <div className="flex h-12 shrink-0 items-center justify-between border-b pr-2.5 pl-4">
        <h2 id={id} className="truncate font-semibold">
          {title}
        </h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </div>
      <div className={`min-h-0 grow overflow-y-auto ${place === 'centre' ? 'scroll-pb-20 p-4' : ''}`}>{children}</div>
    </dialog>
  );
}
