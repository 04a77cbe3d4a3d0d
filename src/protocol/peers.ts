import type { Route } from './api.ts';

export const PEER_API = {} as const satisfies Record<string, Route>;
