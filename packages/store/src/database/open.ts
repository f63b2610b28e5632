import type { Log } from "@waybill/core";
import { Kysely, sql } from "kysely";
import type pg from "pg";
import type { Tables } from "../tables.ts";
import { createDialect } from "./dialect.ts";
import { openEmbedded } from "./embedded/open.ts";
import type { PoolSettings } from "./pools.ts";
import { openServer } from "./server.ts";

export type Db = Kysely<Tables>;

export interface DatabaseSettings {
  /** Absent: the embedded store in `dataDir`. */
  databaseUrl?: string | undefined;
  dataDir: string;
  /** Use the embedded store through the process that has it open, if one has. */
  attach?: boolean | undefined;
  log: Log;
}

export interface Database {
  db: Db;
  embedded: boolean;
  /** Separate connections to the same store, for a library that brings its own SQL. End them before `close`. */
  openPool(settings: PoolSettings): pg.Pool;
  /** Waits for running statements. May be called twice. */
  close(): Promise<void>;
}

const serverConnections = 16;

/** Resolves once the store has answered. Throws `StoreAwayError` or `StoreSetupError` otherwise. */
export async function openDatabase({ databaseUrl, dataDir, attach = false, log }: DatabaseSettings): Promise<Database> {
  const embedded = !databaseUrl;
  const source = databaseUrl ? openServer(databaseUrl, log) : await openEmbedded({ dataDir, attach, log });
  const pool = source.openPool({ size: embedded ? 1 : serverConnections });
  const db = new Kysely<Tables>({ dialect: createDialect(pool) });

  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    closing ??= db.destroy().finally(source.close);
    return closing;
  };

  try {
    await sql`select`.execute(db);
  } catch (error) {
    await close();
    throw error;
  }
  return { db, embedded, openPool: source.openPool, close };
}
