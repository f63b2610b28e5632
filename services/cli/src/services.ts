import type { SandboxSwitches } from "@waybill/console";
import type { SendContext } from "@waybill/send";
import type { Hono } from "hono";
import type { Config } from "./config/schema.ts";

export type PortName = keyof Config["listen"];

/** What the services of one process share. */
export interface Context extends SendContext {
  /** Present only in the sandbox. */
  sandbox?: SandboxSwitches;
}

export interface RunningService {
  /** Its routes, if it has any. Services on one port are mounted in the order of `services`. */
  app?: Hono;
  smtpUrl?: string;
  /** Finishes the work in flight and records it. */
  stop(): Promise<void>;
}

export interface Service {
  port?: PortName;
  start(context: Context, config: Config): Promise<RunningService>;
}

/** Outgoing webhooks, the console and SMTP submission run wherever mail is sent. */
async function startSending(context: Context, { retention, outgoing_webhooks, smtp }: Config): Promise<RunningService> {
  const [{ startSend }, { startNotify }, { createConsole }, { referenceRoutes }] = await Promise.all([
    import("@waybill/send"),
    import("@waybill/notify"),
    import("@waybill/console"),
    import("@waybill/reference"),
  ]);
  const { app, accept, stop: stopSend } = await startSend(context, retention);
  const notify = startNotify({ ...context, settings: outgoing_webhooks }, accept);
  const { endpoints, notices } = notify;
  app.route("/", notify.app).route("/", createConsole({ ...context, retention, accept, endpoints, notices }));
  app.route("/", referenceRoutes());
  const sending = { app, stop: async () => void (await Promise.all([notify.stop(), stopSend()])) };
  return smtp ? (await import("./smtp.ts")).addSmtp(sending, { ...context, accept }, smtp) : sending;
}

/** Every service that `waybill serve` can run. Each is imported when it starts, so a process loads only its own. */
export const services = {
  send: { port: "api", start: startSending },
  intake: { port: "intake", start: async (context) => (await import("@waybill/intake")).startIntake(context) },
} satisfies Record<string, Service>;

export type ServiceName = keyof typeof services;
export const serviceNames = Object.keys(services) as ServiceName[];
