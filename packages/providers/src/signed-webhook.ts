import type { Adapter, Clock, ProviderEvent } from "@waybill/core";
import { createWebhookVerifier, type WebhookHeaderPrefix } from "@waybill/signatures";

/** `receive` for a provider that signs by Standard Webhooks. `read` is given the delivery's id. */
export function receiveSigned(
  secrets: string[],
  prefix: WebhookHeaderPrefix,
  clock: Clock,
  read: (payload: string, id: string) => ProviderEvent[],
): NonNullable<Adapter["receive"]> {
  const verify = createWebhookVerifier(secrets, prefix);
  return async (request) => {
    const verdict = verify(request, clock.now());
    if (verdict.kind === "refused") return verdict;
    const payload = request.body.toString();
    return { kind: "verified", events: read(payload, verdict.id), payload };
  };
}
