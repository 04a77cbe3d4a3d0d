import type { Route } from './api.ts';

export const NETWORK_RELAYS = {} as const;
export const NETWORK_API = {} as const satisfies Record<string, Route>;
