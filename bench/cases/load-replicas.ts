import type { Figure } from '../figure.ts';
import { onPostgres } from '../load/on-postgres.ts';

export const onRequest = true;
export const measure = (): Promise<Figure[]> => onPostgres(3);
