import { serveApi } from "../../http/server.ts";
import { refuse } from "../../http/validate.ts";
import type { SimulatedProvider } from "../../provider.ts";
import { standardRetries, standardWebhooks } from "../../standard-webhooks.ts";
import { errorsFor, idempotencyFor, newId } from "./errors.ts";
import { payloadFor } from "./events.ts";
import type { BirdSettings } from "./message.ts";
import { readsFor } from "./reads.ts";
import { sendBatch, sendOne } from "./send.ts";

export const bird: SimulatedProvider<BirdSettings> = {
  async start(backend) {
    const { random } = backend;
    const apiKey = `bk_eu1_${random.hex(32)}`;
    const workspaceId = newId("ws", random);
    const signing = standardWebhooks("webhook", backend);
    const errors = errorsFor(random);
    const server = await serveApi(
      {
        maxBodyBytes: 20 * 1024 * 1024,
        rateUnit: "requests",
        authenticate({ headers }) {
          if (headers.authorization !== `Bearer ${apiKey}`) refuse(errors.badKey());
        },
        sends: {
          "/v1/email/messages": (request) => sendOne(request, backend),
          "/v1/email/batches": (request) => sendBatch(request, backend),
        },
        reads: readsFor(backend, workspaceId),
        idempotency: idempotencyFor(random),
        errors,
      },
      backend,
    );
    return {
      ...server,
      config: { base_url: server.url, api_key: apiKey, webhook: { secrets: [signing.secret] } },
      webhooks: {
        ...standardRetries,
        reportsUnsent: true,
        webhookFor: (event, entry) => signing.webhook(payloadFor(event, entry, workspaceId)),
      },
    };
  },
};
