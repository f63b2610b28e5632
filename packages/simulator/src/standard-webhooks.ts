import { Webhook as Signer } from "standardwebhooks";
import type { Backend } from "./backend.ts";
import type { Webhook, WebhookFormat } from "./provider.ts";

const RETRY_DELAYS_S = [5, 300, 1800, 7200, 18_000, 36_000, 36_000];

/** Resend and Bird retry every failure, on the same schedule. */
export const standardRetries: Pick<WebhookFormat, "retries" | "retryDelaysMs"> = {
  retryDelaysMs: RETRY_DELAYS_S.map((seconds) => seconds * 1000),
  retries: () => true,
};

export interface StandardWebhooks {
  readonly secret: string;
  /** Each try has the same id and body, and a fresh timestamp and signature. */
  webhook(payload: object): Webhook;
}

export function standardWebhooks(
  headerPrefix: "svix" | "webhook",
  { clock, random }: Pick<Backend, "clock" | "random">,
): StandardWebhooks {
  const secret = `whsec_${random.bytes(24).toString("base64")}`;
  const signer = new Signer(secret);
  return {
    secret,
    webhook(payload) {
      const id = `msg_${random.hex(27)}`;
      return () => {
        const body = JSON.stringify(payload);
        const now = clock.now();
        const headers = {
          "content-type": "application/json",
          [`${headerPrefix}-id`]: id,
          [`${headerPrefix}-timestamp`]: String(Math.floor(now / 1000)),
          [`${headerPrefix}-signature`]: signer.sign(id, new Date(now), body),
        };
        return { headers, body };
      };
    },
  };
}
