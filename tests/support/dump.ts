import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { queryRows } from "./system.ts";

/** All that the store holds, in lower case: `pg_dump` on a server, and every column of every table when embedded. */
export async function dump(db, databaseUrl) {
  if (databaseUrl) {
    const { stdout } = await promisify(execFile)("pg_dump", [databaseUrl], { maxBuffer: 2 ** 28 });
    return stdout.toLowerCase();
  }
  const tables = await queryRows(
    db,
    `select format('%I.%I', schemaname, tablename) as name from pg_tables
     where schemaname not in ('pg_catalog', 'information_schema') order by 1`,
  );
  const rows = await Promise.all(tables.map(({ name }) => queryRows(db, `select t::text as row from ${name} t`)));
  return rows
    .flatMap((table) => table.map(({ row }) => row))
    .join("\n")
    .toLowerCase();
}

/** The lines of a dump that match, so that a failure shows where. */
export const linesWith = (text, pattern) => text.split("\n").filter((line) => pattern.test(line));
