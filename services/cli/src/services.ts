import type { Clock, Key, Log, Provider } from "@waybill/core";
import type { Queue } from "@waybill/queue";
import type { Db } from "@waybill/store";
import type { Hono } from "hono";
import type { Config } from "./config/schema.ts";

export type PortName = keyof Config["listen"];

/** What the services of one process share. */
export interface Context {
  db: Db;
  queue: Queue;
  clock: Clock;
  log: Log;
  providers: Provider[];
  keys: Key[];
  failover: Config["failover"];
  secret: Buffer;
}

export interface RunningService {
  /** Its routes, if it has any. Services on one port are mounted in the order of `services`. */
  app?: Hono;
  /** Finishes the work in flight and records it. */
  stop(): Promise<void>;
}

export interface Service {
  port?: PortName;
  start(context: Context, config: Config): Promise<RunningService>;
}

/** Every service that `waybill serve` can run. Each is imported when it starts, so a process loads only its own. */
export const services = {
  send: {
    port: "api",
    start: async (context, config) => (await import("@waybill/send")).startSend(context, config.retention),
  },
  intake: { port: "intake", start: async (context) => (await import("@waybill/intake")).startIntake(context) },
} satisfies Record<string, Service>;

export type ServiceName = keyof typeof services;
export const serviceNames = Object.keys(services) as ServiceName[];
