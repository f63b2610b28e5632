import { chmodSync, mkdirSync, readdirSync } from "node:fs";
import { resolve } from "node:path";
import { type Clock, type Log, second, systemClock } from "@waybill/core";
import type pg from "pg";
import { StoreSetupError } from "../errors.ts";
import { createPool, idleInTransactionMs, type PoolSettings, type PoolSource } from "../pools.ts";
import { startEngine } from "./engine.ts";
import { lockDirectory, OwnerSocket } from "./lock.ts";
import { SharedSession } from "./session.ts";
import { startUpkeep } from "./upkeep.ts";

export interface EmbeddedSettings {
  dataDir: string;
  attach: boolean;
  log: Log;
  clock?: Clock;
}

/** The owner is a client of its own socket too, so that every process and both stores use the same driver. */
function openSocketPool(dataDir: string, { size, parameters = {} }: PoolSettings, log: Log): pg.Pool {
  const options = Object.entries({ application_name: "waybill", ...parameters });
  return createPool(
    {
      stream: () => new OwnerSocket(dataDir),
      // Spelled out so that PG* variables, which are meant for some server, do not apply.
      user: "postgres",
      ssl: false,
      options: options.map(([name, value]) => `-c ${name}=${value}`).join(" "),
      max: size,
      idleTimeoutMillis: 0,
      connectionTimeoutMillis: idleInTransactionMs + 15 * second,
    },
    log,
  );
}

/** A directory that already holds other things keeps its mode. What we put in it is private either way. */
function createPrivateDirectory(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  if (readdirSync(path).length === 0) chmodSync(path, 0o700);
}

export async function openEmbedded(settings: EmbeddedSettings): Promise<PoolSource> {
  const { attach, log, clock = systemClock } = settings;
  const dataDir = resolve(settings.dataDir);
  const openPool = (poolSettings: PoolSettings): pg.Pool => openSocketPool(dataDir, poolSettings, log);
  createPrivateDirectory(dataDir);

  const session = new SharedSession(() => startEngine(dataDir), clock, log);
  const unlock = await lockDirectory(dataDir, (socket) => session.accept(socket));
  if (!unlock) {
    if (attach) return { openPool, close: async () => {} };
    throw new StoreSetupError(
      `Another Waybill process is using the embedded store in ${dataDir}. ` +
        "Stop it, choose another data_dir, or set database_url to run several processes.",
    );
  }

  try {
    await session.start();
  } catch (error) {
    await session.close().finally(unlock);
    throw error;
  }
  const stopUpkeep = startUpkeep(openPool({ size: 1 }), clock, log);
  return {
    openPool,
    async close() {
      await stopUpkeep();
      // A command that happened to come first must not cut off the commands that attached to it.
      if (attach) await session.allClientsGone();
      await session.close().finally(unlock);
    },
  };
}
