import type { ComponentType, ReactNode } from 'react';
import type { PageQuery, SessionPage, Sessions, SessionsQuery } from '../../src/protocol/history.ts';

export interface SessionLinkProps {
  session: string;
  className: string;
  children: ReactNode;
}

/** One device's sessions, as the hub's app or the device's own dashboard reaches them. */
export interface Source {
  /** Starts the key of each of its queries. */
  key: string[];
  sessions(query: SessionsQuery): Promise<Sessions>;
  page(query: PageQuery): Promise<SessionPage>;
  Link: ComponentType<SessionLinkProps>;
  /** Set where nothing tells of a change. */
  pollMs?: number;
}

/** Where a search's hit lies in its session. */
export interface Spot {
  around: string | undefined;
  item: string | undefined;
}

export function spotIn(query: string): Spot {
  const given = new URLSearchParams(query);
  return { around: given.get('around') || undefined, item: given.get('item') || undefined };
}
