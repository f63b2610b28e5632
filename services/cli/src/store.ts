import type { Log } from "@waybill/core";
import type { Database } from "@waybill/store";
import { type ConfigOptions, findConfig } from "./config/locate.ts";
import type { Config } from "./config/schema.ts";
import { createLog } from "./log.ts";
import { UserError } from "./user-error.ts";

/** Opens the configured store. Its refusals are the operator's to mend, so they become `UserError`s. */
export async function openStore(config: Config, options: { log: Log; attach?: boolean }): Promise<Database> {
  const { openDatabase, StoreSetupError } = await import("@waybill/store");
  const { database_url: databaseUrl, data_dir: dataDir } = config;
  return openDatabase({ databaseUrl, dataDir, ...options }).catch((error: Error) => {
    if (error instanceof StoreSetupError) throw error;
    throw new UserError(`${error.message}; check ${databaseUrl ? "database_url" : "data_dir"}`, { cause: error });
  });
}

/** Runs a command's work on the store, also on an embedded one that another process is serving. It does not migrate. */
export async function withStore<T>(
  options: ConfigOptions,
  work: (store: Database & { config: Config; log: Log }) => Promise<T>,
): Promise<T> {
  const config = await findConfig(options);
  // Standard output is for the command's result.
  const log = await createLog("warn", process.stderr);
  const database = await openStore(config, { log, attach: true });
  try {
    return await work({ ...database, config, log });
  } finally {
    await database.close();
  }
}
