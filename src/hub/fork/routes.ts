import type { Handlers } from '../http/handler.ts';

export const forkRoutes = {} satisfies Partial<Handlers>;
