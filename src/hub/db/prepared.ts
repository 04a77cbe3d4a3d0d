import {
  type Compilable,
  type CompiledQuery,
  type KyselyPlugin,
  OperationNodeTransformer,
  type ValueNode,
} from 'kysely';
import type { Db } from './tables.ts';

/** In a query whose best plan depends on its values, this keeps PostgreSQL from settling on one. */
export const PLAN_EACH_TIME = '/* plan each time */';

class Slot {
  constructor(readonly name: string) {}
}

class FixedNumbers extends OperationNodeTransformer {
  protected override transformValue(node: ValueNode): ValueNode {
    return Number.isInteger(node.value) ? { ...node, immediate: true } : node;
  }
}

/** With a parameter for its limit, SQLite plans a query anew each time, and PostgreSQL plans it blind. */
const writeOutNumbers: KyselyPlugin = {
  transformQuery: ({ node }) => new FixedNumbers().transformNode(node),
  transformResult: async ({ result }) => result,
};

/**
 * A query on the path of every turn, built once per dialect: building one takes longer than SQLite takes to run it.
 * `build` gets stand-ins for the values, so it may pass them to the query but never look at them.
 */
export function prepared<Values extends object, Result>(
  build: (db: Db, values: Values) => Compilable<Result>,
): (db: Db, values: Values) => Promise<Result[]> {
  const compiled = new WeakMap<object, CompiledQuery<Result>>();
  const slots = new Proxy({}, { get: (_, name) => new Slot(String(name)) }) as Values;
  return async (db, values) => {
    const { adapter } = db.getExecutor();
    const query = compiled.get(adapter) ?? build(db.withPlugin(writeOutNumbers), slots).compile();
    compiled.set(adapter, query);
    const parameters = query.parameters.map((value) =>
      value instanceof Slot ? (values[value.name as keyof Values] ?? null) : value,
    );
    return (await db.executeQuery<Result>({ ...query, parameters })).rows;
  };
}

/** The row of a query that always has one. */
export function only<T>([row]: T[]): T {
  if (row === undefined) throw new Error('A row that must exist is missing.');
  return row;
}
