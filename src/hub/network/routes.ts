import type { Handlers } from '../http/handler.ts';

export const networkRoutes = {} satisfies Partial<Handlers>;
