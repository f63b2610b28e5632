import { once } from "node:events";
import { second } from "@waybill/core";
import type { Database } from "@waybill/store";
import {
  createPostgresBackend,
  DEFAULT_SCHEMA,
  type JobsOptions,
  Queue,
  runMigrations,
  Worker,
  type WorkerOptions,
} from "bullmq";
import { Redis } from "ioredis";

export interface JobQueue {
  add(name: string, data: object, options: JobsOptions): Promise<unknown>;
  on(event: "error", listener: (error: Error) => void): this;
  close(): Promise<void>;
}

export interface JobWorker {
  on(event: "completed", listener: () => void): this;
  on(event: "error", listener: (error: Error) => void): this;
  waitUntilReady(): Promise<unknown>;
  run(): Promise<void>;
  close(force?: boolean): Promise<void>;
}

/** Where BullMQ keeps its jobs. */
export interface Backend {
  /** Resolves once queues and workers can be created. Call it again after a failure. */
  ready(): Promise<void>;
  createQueue(topic: string): JobQueue;
  createWorker(topic: string, options: Omit<WorkerOptions, "connection">): JobWorker;
  /** Deletes BullMQ's history of jobs, which nothing here reads. */
  dropEvents(): Promise<unknown>;
  close(): Promise<void>;
}

const idleBlockSeconds = 3;
const doNothing = async (): Promise<void> => {};

export function redisBackend(url: string, prefix: string, onAway: (error: Error) => void, onBack: () => void): Backend {
  const connection = new Redis(url, {
    // BullMQ's workers require it. Commands cannot pile up meanwhile: each topic has one add in flight at most.
    maxRetriesPerRequest: null,
    retryStrategy: (tries) => Math.min(tries * 100, second),
    connectTimeout: 3 * second,
    // Gives up a connection that went silent. It must exceed the time for which an idle worker blocks.
    socketTimeout: (idleBlockSeconds + 2) * second,
    disconnectTimeout: 0,
  });
  connection.on("error", onAway).on("ready", onBack);
  return {
    async ready() {
      if (connection.status !== "ready") await once(connection, "ready");
    },
    createQueue: (topic) => new Queue(topic, { connection, prefix, streams: { events: { maxLen: 10 } } }),
    createWorker: (topic, options) =>
      new Worker(topic, doNothing, { ...options, connection, prefix, drainDelay: idleBlockSeconds }),
    // Redis trims them itself, to `maxLen`.
    dropEvents: doNothing,
    close: async () => connection.disconnect(),
  };
}

export function postgresBackend(database: Database): Backend {
  // Each worker keeps one connection to listen on. A prompt is not worth a wait for the disk.
  const pool = database.openPool({ size: 4, parameters: { search_path: DEFAULT_SCHEMA, synchronous_commit: "off" } });

  const clients = new Set<{ end(): Promise<void> }>();
  pool.on("remove", (client) => clients.delete(client));
  pool.on("connect", (client) => (pool.ending ? void client.end() : clients.add(client)));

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
    createQueue: (topic) => new Queue(topic, { connection: pool }, createPostgresBackend),
    createWorker: (topic, options) =>
      new Worker(topic, doNothing, { ...options, connection: pool }, createPostgresBackend),
    dropEvents: () => pool.query("delete from event"),
    async close() {
      // BullMQ never returns the connection of a worker that was closed while it connected, so `end` may never finish.
      void pool.end();
      await Promise.all([...clients].map((client) => client.end()));
    },
  };
}
