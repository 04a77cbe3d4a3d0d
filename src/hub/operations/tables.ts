import type { Retention } from '../../protocol/operations.ts';

export interface OperationTables {
  /** At most one row. */
  retention: Retention & { id: number };
}
