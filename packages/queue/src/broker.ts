import { setTimeout as delay } from "node:timers/promises";
import { type Clock, second } from "@waybill/core";
import type { Database } from "@waybill/store";
import { type JobQueue, type JobWorker, postgresBackend, redisBackend } from "./backends.ts";

export interface BrokerSettings {
  database: Database;
  redisUrl: string | undefined;
  prefix: string;
  clock: Clock;
  onAway(error: Error): void;
  onBack(): void;
}

/** BullMQ, reduced to jobs that carry nothing. */
export interface Broker {
  add(topic: string): Promise<void>;
  work(topic: string, onJob: () => void): void;
  close(): Promise<void>;
}

/** BullMQ ignores a job whose id it already has, so a topic holds one job at most, even when nobody listens. */
const jobOptions = { jobId: "prompt", removeOnComplete: true, removeOnFail: true };
/** A job whose worker died blocks its topic until it is found stalled. */
const workerOptions = { lockDuration: 5 * second, stalledInterval: 5 * second, runRetryDelay: second };

const addsBetweenDrops = 100;
const retryMs = second;
const closeGraceMs = 500;

export function openBroker({ database, redisUrl, prefix, clock, onAway, onBack }: BrokerSettings): Broker {
  const backend = redisUrl ? redisBackend(redisUrl, prefix, onAway, onBack) : postgresBackend(database);
  const queues = new Map<string, JobQueue>();
  const workers: JobWorker[] = [];
  const cancelRetries = new Map<string, () => void>();
  let closed = false;
  let adds = 0;

  async function add(topic: string): Promise<void> {
    await backend.ready();
    if (adds++ % addsBetweenDrops === 0) await backend.dropEvents();
    if (closed) return;
    const queue = queues.get(topic) ?? backend.createQueue(topic).on("error", onAway);
    queues.set(topic, queue);
    try {
      await queue.add("prompt", {}, jobOptions);
    } catch (error) {
      // BullMQ remembers a failed first connection for ever, so the next try starts afresh.
      queues.delete(topic);
      queue.close().catch(() => {});
      throw error;
    }
  }

  async function work(topic: string, onJob: () => void): Promise<void> {
    let worker: JobWorker | undefined;
    try {
      await backend.ready();
      if (closed) return;
      worker = backend.createWorker(topic, { ...workerOptions, autorun: false });
      workers.push(worker);
      // Prompts are ignored for as long as the job exists, so looking only once it is gone covers them all.
      worker.on("completed", onJob).on("completed", onBack).on("error", onAway);
      await worker.waitUntilReady();
      await worker.run();
    } catch (error) {
      onAway(error as Error);
    }
    if (closed) return;
    if (worker) workers.splice(workers.indexOf(worker), 1);
    worker?.close(true).catch(() => {});
    const cancel = clock.at(clock.now() + retryMs, () => void work(topic, onJob));
    cancelRetries.set(topic, cancel);
  }

  async function close(): Promise<void> {
    closed = true;
    for (const cancel of cancelRetries.values()) cancel();
    const closing = Promise.allSettled([...workers, ...queues.values()].map((part) => part.close()));
    await Promise.race([closing, delay(closeGraceMs, undefined, { ref: false })]);
    await backend.close();
  }

  return { add, work: (topic, onJob) => void work(topic, onJob), close };
}
