import { migrations as waybillMigrations } from "@waybill/migrations";
import { CompiledQuery, DEFAULT_MIGRATION_TABLE, type Migration, Migrator, sql } from "kysely";
import { StoreSetupError } from "./errors.ts";
import type { Db } from "./open.ts";
import { runTransaction } from "./transaction.ts";

// The lock comes before the migrator creates its own tables, which two processes cannot do at once.
const beginAlone = CompiledQuery.raw(`begin; set local statement_timeout = 0; set local lock_timeout = 0;
  select pg_advisory_xact_lock(hashtext('waybill migrations'))`);

async function appliedNames(db: Db): Promise<string[]> {
  const table = await sql<{ name: string | null }>`select to_regclass(${DEFAULT_MIGRATION_TABLE}) as name`.execute(db);
  if (!table.rows[0]?.name) return [];
  const { rows } = await sql<{ name: string }>`select name from ${sql.table(DEFAULT_MIGRATION_TABLE)}`.execute(db);
  return rows.map(({ name }) => name);
}

/** Applies the missing migrations, all or none, and returns their names. Any number of processes may call it at once. */
export async function migrate(db: Db, migrations: Record<string, Migration> = waybillMigrations): Promise<string[]> {
  const applied = await appliedNames(db);
  const unknown = applied.filter((name) => !Object.hasOwn(migrations, name));
  if (unknown.length > 0) {
    throw new StoreSetupError(
      `This database was written by a newer release of Waybill (migration ${unknown.join(", ")}). ` +
        "Upgrade Waybill, or restore a backup from before that release.",
    );
  }
  if (applied.length === Object.keys(migrations).length) return [];

  return runTransaction(db, beginAlone, async (tx) => {
    const migrator = new Migrator({ db: tx, provider: { getMigrations: async () => migrations } });
    const { error, results = [] } = await migrator.migrateToLatest();
    if (error) throw error;
    return results.map(({ migrationName }) => migrationName);
  });
}
