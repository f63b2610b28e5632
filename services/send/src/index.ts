import type { Hono } from "hono";
import { type Accept, createAccept } from "./accept.ts";
import { createApi } from "./api/index.ts";
import type { SendContext } from "./context.ts";
import { startDispatch } from "./dispatch/index.ts";

export type { Accept, Acceptance } from "./accept.ts";
export type { SendContext } from "./context.ts";
export { closeTestMail, sendTestMail, type TestMailContext } from "./test-mail.ts";

export interface SendService {
  app: Hono;
  accept: Accept;
  stop(): Promise<void>;
}

export async function startSend(context: SendContext): Promise<SendService> {
  const accept = createAccept(context);
  const { stop } = await startDispatch(context);
  return { app: createApi(context, accept), accept, stop };
}
