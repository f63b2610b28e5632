import { type Clock, type Log, minute, second } from "@waybill/core";
import type pg from "pg";

export const upkeepEveryMs = 10 * second;
const checkpointEveryMs = 5 * minute;
const checkpointAfterBytes = 32 * 1024 * 1024;

// Autovacuum's own rules, with a higher floor because every statement here holds up all others.
const dueStatements = `
  select case when vacuum_due then 'vacuum (analyze) ' else 'analyze ' end || oid::regclass as statement
  from pg_class, lateral (select
    pg_stat_get_dead_tuples(oid) > 500 + 0.2 * reltuples
      or pg_stat_get_ins_since_vacuum(oid) > 5000 + 0.5 * reltuples
      or age(relfrozenxid) > 200000000 as vacuum_due,
    pg_stat_get_mod_since_analyze(oid) > 500 + 0.5 * reltuples as analyze_due) due
  where relkind in ('r', 't') and relpersistence <> 't' and (vacuum_due or analyze_due and relkind = 'r')`;

const walSinceCheckpoint = `
  select (pg_current_wal_insert_lsn() - redo_lsn)::int8 as bytes from pg_control_checkpoint()`;

/** Does the work of autovacuum and the checkpointer, which PGlite lacks. Returns the function that stops it. */
export function startUpkeep(pool: pg.Pool, clock: Clock, log: Log): () => Promise<void> {
  let lastCheckpoint = clock.now();
  let stopped = false;
  let running = Promise.resolve();

  async function tidy(): Promise<void> {
    await pool.query("select pg_stat_force_next_flush()");
    for (const { statement } of (await pool.query(dueStatements)).rows) {
      if (!stopped) await pool.query(statement);
    }
    const [wal] = (await pool.query(walSinceCheckpoint)).rows;
    if (wal.bytes > checkpointAfterBytes || clock.now() - lastCheckpoint >= checkpointEveryMs) {
      await pool.query("checkpoint");
      lastCheckpoint = clock.now();
    }
  }

  function schedule(): () => void {
    return clock.at(clock.now() + upkeepEveryMs, () => {
      running = tidy()
        .catch((error: Error) => log.warn({ reason: error.message }, "upkeep of the embedded store failed"))
        .then(() => {
          if (!stopped) cancel = schedule();
        });
    });
  }
  let cancel = schedule();

  return async () => {
    stopped = true;
    cancel();
    await running;
    await pool.end();
  };
}
