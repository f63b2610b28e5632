import { serveApi } from "../../http/server.ts";
import { refuse } from "../../http/validate.ts";
import type { SimulatedProvider } from "../../provider.ts";
import { errorsFor } from "./errors.ts";
import { webhooksFor } from "./events.ts";
import { type Settings, sendMime } from "./send.ts";

const DOMAIN = "mg.shop.example";

export const mailgun: SimulatedProvider<Settings> = {
  async start(backend) {
    const apiKey = backend.random.hex(32);
    const signingKey = backend.random.hex(32);
    const errors = errorsFor(DOMAIN);
    const server = await serveApi(
      {
        maxBodyBytes: 25_000_000,
        rateUnit: "requests",
        authenticate({ headers }) {
          if (headers.authorization !== `Basic ${btoa(`api:${apiKey}`)}`) refuse(errors.badKey());
        },
        sends: { [`/v3/${DOMAIN}/messages.mime`]: (request) => sendMime(request, DOMAIN, backend) },
        reads: {
          [`GET /v4/domains/${DOMAIN}`]: () => ({ domain: { name: DOMAIN, state: "active", is_disabled: false } }),
          [`GET /v3/domains/${DOMAIN}/tracking`]: () => ({
            tracking: { click: { active: true }, open: { active: true }, unsubscribe: { active: false } },
          }),
        },
        errors,
      },
      backend,
    );
    return {
      ...server,
      config: { base_url: server.url, api_key: apiKey, domain: DOMAIN, webhook: { secrets: [signingKey] } },
      webhooks: webhooksFor(signingKey, backend),
    };
  },
};
