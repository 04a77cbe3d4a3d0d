import type { Route } from './api.ts';

export const FORK_RELAYS = {} as const;
export const FORK_API = {} as const satisfies Record<string, Route>;
