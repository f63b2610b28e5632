import { once } from "node:events";
import { second } from "@waybill/core";
import type { Database } from "@waybill/store";
import {
  createPostgresBackend,
  DEFAULT_SCHEMA,
  Queue,
  type QueueOptions,
  runMigrations,
  Worker,
  type WorkerOptions,
} from "bullmq";
import { Redis } from "ioredis";

/** Where BullMQ keeps its jobs. */
export interface Backend {
  /** Resolves once queues and workers can be created. Call it again after a failure. */
  ready(): Promise<void>;
  createQueue(topic: string, options: Omit<QueueOptions, "connection">): Queue;
  createWorker(topic: string, options: Omit<WorkerOptions, "connection">): Worker;
  close(): Promise<void>;
}

const doNothing = async (): Promise<void> => {};

export function redisBackend(url: string, prefix: string, onAway: (error: Error) => void, onBack: () => void): Backend {
  const connection = new Redis(url, {
    // BullMQ's workers require it. Commands cannot pile up meanwhile: each topic has one add in flight at most.
    maxRetriesPerRequest: null,
    retryStrategy: (tries) => Math.min(tries * 100, second),
    connectTimeout: 3 * second,
    keepAlive: 10 * second,
    disconnectTimeout: 0,
  });
  connection.on("error", onAway).on("ready", onBack);
  return {
    async ready() {
      if (connection.status !== "ready") await once(connection, "ready");
    },
    createQueue: (topic, options) => new Queue(topic, { ...options, connection, prefix }),
    createWorker: (topic, options) => new Worker(topic, doNothing, { ...options, connection, prefix }),
    close: async () => connection.disconnect(),
  };
}

export function postgresBackend(database: Database): Backend {
  // Each worker keeps one connection to listen on. A prompt is not worth a wait for the disk.
  const pool = database.openPool({ size: 4, parameters: { search_path: DEFAULT_SCHEMA, synchronous_commit: "off" } });
  const connection = pool as never;
  const factory = createPostgresBackend as never;

  async function createTables(): Promise<void> {
    const client = await pool.connect();
    await runMigrations(client).finally(() => client.release());
  }

  let tables: Promise<void> | undefined;
  return {
    ready() {
      tables ??= createTables().catch((error: unknown) => {
        tables = undefined;
        throw error;
      });
      return tables;
    },
    createQueue: (topic, options) => new Queue(topic, { ...options, connection }, factory),
    createWorker: (topic, options) => new Worker(topic, doNothing, { ...options, connection }, factory),
    close: () => pool.end(),
  };
}
