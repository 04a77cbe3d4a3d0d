import type { Handlers } from '../http/handler.ts';

export const peerRoutes = {} satisfies Partial<Handlers>;
