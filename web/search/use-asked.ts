import { useLocation, useRouter } from '@tanstack/react-router';
import { useEffect, useRef, useState } from 'react';
import type { Hit, Search } from '../../src/protocol/search.ts';
import { edgeOfDay } from '../../src/protocol/search-days.ts';
import { KINDS } from './hit-row.tsx';

const FIELDS = ['q', 'kind', 'agent', 'room', 'since', 'until'] as const;
const TYPING_MS = 150;

/** The form's fields, empty when not set. */
export type Asked = Record<(typeof FIELDS)[number], string>;

type Settled = Omit<Search, 'kind'> & { kind?: Hit['kind'] };

/** Not the router's reading, which takes `1.0` for a number and drops the quotes of a phrase. */
function read(address: string): Asked {
  const given = new URLSearchParams(address);
  return Object.fromEntries(FIELDS.map((name) => [name, given.get(name) ?? ''])) as Asked;
}

const write = (asked: Asked) => String(new URLSearchParams(Object.entries(asked).filter(([, value]) => value)));
const isKind = (value: string): value is keyof typeof KINDS => Object.hasOwn(KINDS, value);

/** What is being typed, and the search that it settles into, which the address keeps for Back and for sharing. */
export function useAsked(): { asked: Asked; change: (changes: Partial<Asked>) => void; search: Settled } {
  const { history } = useRouter();
  useLocation();
  const address = write(read(history.location.search));
  const [asked, setAsked] = useState(() => read(address));
  const written = useRef(address);

  useEffect(() => {
    if (address !== written.current) setAsked(read(address));
    written.current = address;
  }, [address]);

  useEffect(() => {
    const timer = setTimeout(() => {
      if (write(asked) === written.current || history.location.pathname !== '/search') return;
      written.current = write(asked);
      history.replace(`/search?${written.current}`);
    }, TYPING_MS);
    return () => clearTimeout(timer);
  }, [asked, history]);

  const { q, kind, agent, room, since, until } = read(address);
  return {
    asked,
    change: (changes) => setAsked((before) => ({ ...before, ...changes })),
    search: {
      q: q.trim(),
      kind: isKind(kind) ? kind : undefined,
      agent: agent || undefined,
      room: room || undefined,
      since: edgeOfDay(since, 'start'),
      until: edgeOfDay(until, 'end'),
    },
  };
}
