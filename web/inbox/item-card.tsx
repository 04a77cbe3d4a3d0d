import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

interface Props {
  label: string;
  icon: LucideIcon;
  title: string;
  about: ReactNode;
  children: ReactNode;
}

/** The frame of something that waits for an answer. */
export function ItemCard({ label, icon: Icon, title, about, children }: Props) {
  return (
    <section aria-label={label} className="rounded-lg border border-warn/35">
      <div className="flex gap-2 rounded-t-lg border-b border-warn/20 bg-warn-soft px-3 py-2">
        <Icon className="mt-0.5 size-4 shrink-0 text-warn" />
        <div className="flex min-w-0 flex-1 flex-wrap items-baseline justify-between gap-x-4 gap-y-0.5">
          <p className="font-medium wrap-anywhere">{title}</p>
          <p className="text-xs text-muted">{about}</p>
        </div>
      </div>
      {children}
    </section>
  );
}
