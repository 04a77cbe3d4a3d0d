import { ChevronRight } from 'lucide-react';
import type { ComponentProps } from 'react';

interface Props extends ComponentProps<'button'> {
  open: boolean;
  /** Lines the arrow up with the first of several lines. */
  markClass?: string;
}

/** For what is only drawn, or fetched, while it is open. `Fold` is for the rest. */
export function FoldButton({ open, markClass = '', children, ...props }: Props) {
  return (
    <button type="button" aria-expanded={open} {...props}>
      <ChevronRight className={`size-3.5 shrink-0 text-muted ${markClass} ${open ? 'rotate-90' : ''}`} />
      {children}
    </button>
  );
}
