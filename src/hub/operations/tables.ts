import type { Retention } from '../../protocol/operations.ts';

declare module '../db/tables.ts' {
  interface Tables {
    /** At most one row. */
    retention: Retention & { id: number };
  }
}
