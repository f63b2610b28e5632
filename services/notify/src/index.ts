import type { Accept } from "@waybill/send";
import { Hono } from "hono";
import { startAlerts } from "./alerts.ts";
import { endpointRoutes } from "./api.ts";
import type { NotifyContext } from "./context.ts";
import { startCourier } from "./courier.ts";
import { createEndpoints, type Endpoints } from "./endpoints.ts";
import { createNotices, type Notices } from "./notices.ts";
import { createRecorder } from "./recorder.ts";

export * from "./payloads.ts";
export * from "./requests.ts";
export * from "./responses.ts";
export type { Endpoints, Notices, NotifyContext };

export interface NotifyService {
  app: Hono;
  endpoints: Endpoints;
  notices: Notices;
  stop(): Promise<void>;
}

/** Outgoing webhooks: their API, and all that carries queued notices to endpoints. */
export function startNotify(context: NotifyContext, accept: Accept): NotifyService {
  const endpoints = createEndpoints(context);
  const notices = createNotices(context);
  const alerts = startAlerts(context, accept);
  const courier = startCourier(context, createRecorder(context, alerts.wake));
  return {
    app: new Hono().route("/endpoints", endpointRoutes(context.keys, endpoints, notices)),
    endpoints,
    notices,
    async stop() {
      await courier.stop();
      await alerts.stop();
    },
  };
}
