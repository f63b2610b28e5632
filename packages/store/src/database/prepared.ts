import { CompiledQuery } from "kysely";
import type { DriverQuery } from "./dialect.ts";
import type { Db } from "./open.ts";

let statementCount = 0;

/** A hot statement with `$1` parameters, parsed once per connection. Call this once, at the top of a module. */
export function prepared<Row>(text: string): (db: Db, ...params: unknown[]) => Promise<Row[]> {
  const { sql, query, queryId } = CompiledQuery.raw(text);
  const name = String(++statementCount);
  return async (db, ...parameters) => {
    const statement: DriverQuery = { sql, query, queryId, parameters, name };
    return (await db.executeQuery<Row>(statement)).rows;
  };
}
