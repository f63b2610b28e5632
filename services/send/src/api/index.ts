import { createApp, createKeyring } from "@waybill/http";
import { isStoreAway, ping } from "@waybill/store";
import type { Hono } from "hono";
import type { Accept } from "../accept.ts";
import { createAcceptAll } from "../accept-all.ts";
import type { SendContext } from "../context.ts";
import { batchRoutes } from "./batch/routes.ts";
import { decisionRoutes } from "./decisions.ts";
import { erasureRoutes } from "./erasures.ts";
import { eventRoutes } from "./events.ts";
import { messageRoutes } from "./messages.ts";
import { metricsRoutes } from "./metrics.ts";
import { postmarkRoutes } from "./postmark/routes.ts";
import { providerRoutes } from "./providers.ts";
import { resendRoutes } from "./resend/routes.ts";
import { sendRoutes } from "./send.ts";
import { suppressionRoutes } from "./suppressions.ts";

export { faultInIdempotencyKey } from "./idempotency-key.ts";

/** The routes of the API port, for apps and staff. */
export function createApi(context: SendContext, accept: Accept): Hono {
  const keyring = createKeyring(context.keys);
  const acceptAll = createAcceptAll(context);
  const app = createApp({ log: context.log, ready: () => ping(context.db), isStoreAway });
  app.route("/", sendRoutes(keyring, accept));
  app.route("/", batchRoutes(keyring, accept));
  app.route("/", resendRoutes(keyring, context, accept, acceptAll));
  app.route("/", postmarkRoutes(keyring, context.clock, accept, acceptAll));
  app.route("/", messageRoutes(keyring, context));
  app.route("/", eventRoutes(keyring, context));
  app.route("/", suppressionRoutes(keyring, context));
  app.route("/", decisionRoutes(keyring, context));
  app.route("/", erasureRoutes(keyring, context));
  app.route("/", providerRoutes(keyring, context));
  app.route("/", metricsRoutes(keyring, context));
  return app;
}
