import type { Route } from './api.ts';

export const TRANSFER_RELAYS = {} as const;
export const TRANSFER_API = {} as const satisfies Record<string, Route>;
