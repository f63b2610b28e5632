import { holdSecret, type Retention } from "@waybill/store";
import type { Hono } from "hono";
import { type Accept, createAccept } from "./accept.ts";
import { createApi } from "./api/index.ts";
import type { SendContext } from "./context.ts";
import { startDispatch } from "./dispatch/index.ts";
import { startRetention } from "./retention.ts";

export type { Accept, Acceptance } from "./accept.ts";
export { type AcceptAll, createAcceptAll } from "./accept-all.ts";
export { faultInIdempotencyKey } from "./api/idempotency-key.ts";
export { readQuery } from "./api/read-query.ts";
export { noFields, readRequest } from "./api/read-request.ts";
export type { SendContext } from "./context.ts";
export { Tasks } from "./dispatch/tasks.ts";
export { closeTestMail, sendTestMail, type TestMailContext } from "./test-mail.ts";

export interface SendService {
  app: Hono;
  accept: Accept;
  stop(): Promise<void>;
}

export async function startSend(context: SendContext, retention: Retention): Promise<SendService> {
  const accept = createAccept(context);
  let dispatch: { stop(): Promise<void> } | undefined;
  const holding = await holdSecret(context, () => dispatch?.stop());
  try {
    dispatch = await startDispatch(context);
  } catch (error) {
    await holding.stop();
    throw error;
  }
  const purging = startRetention(context, retention);

  async function stop(): Promise<void> {
    await Promise.all([dispatch?.stop(), purging.stop()]);
    await holding.stop();
  }
  return { app: createApi(context, accept), accept, stop };
}
