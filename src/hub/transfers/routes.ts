import type { Handlers } from '../http/handler.ts';

export const transferRoutes = {} satisfies Partial<Handlers>;
