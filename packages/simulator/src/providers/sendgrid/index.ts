import { generateKeyPairSync } from "node:crypto";
import { serveApi } from "../../http/server.ts";
import { refuse } from "../../http/validate.ts";
import type { SimulatedProvider } from "../../provider.ts";
import { errorsFor } from "./errors.ts";
import { webhooksFor } from "./events.ts";
import { type Settings, send } from "./send.ts";

const EVENTS = ["processed", "delivered", "deferred", "bounce", "dropped", "spam_report", "open", "click"];

export const sendgrid: SimulatedProvider<Settings> = {
  async start(backend) {
    const apiKey = `SG.${backend.random.hex(22)}.${backend.random.hex(43)}`;
    const keys = generateKeyPairSync("ec", { namedCurve: "P-256" });
    const publicKey = keys.publicKey.export({ type: "spki", format: "der" }).toString("base64");
    const eventWebhook = { enabled: true, public_key: publicKey, ...Object.fromEntries(EVENTS.map((e) => [e, true])) };
    const errors = errorsFor(backend.clock);
    const server = await serveApi(
      {
        maxBodyBytes: 30_000_000,
        rateUnit: "requests",
        authenticate({ headers }) {
          if (headers.authorization !== `Bearer ${apiKey}`) refuse(errors.badKey());
        },
        sends: { "/v3/mail/send": (request) => send(request, backend) },
        reads: {
          "GET /v3/scopes": () => ({ scopes: ["mail.send", "whitelabel.read", "user.webhooks.event.settings.read"] }),
          "GET /v3/whitelabel/domains": () => backend.listDomains().map((domain) => ({ domain, valid: true })),
          "GET /v3/user/webhooks/event/settings/all": () => ({ webhooks: [eventWebhook] }),
        },
        errors,
      },
      backend,
    );
    return {
      ...server,
      config: { base_url: server.url, api_key: apiKey, webhook: { secrets: [publicKey] } },
      webhooks: webhooksFor(keys.privateKey, backend),
    };
  },
};
