import { type KeyEnv, type Keyring, requireRole } from "@waybill/http";
import { Hono } from "hono";
import type { SendContext } from "../context.ts";

export function metricsRoutes(keyring: Keyring, context: SendContext): Hono<KeyEnv> {
  const routes = new Hono<KeyEnv>();

  routes.get("/metrics", requireRole(keyring, "support", "admin"), async (c) => {
    const { scrape } = await import("../metrics/scrape.ts");
    const { type, text } = await scrape(context);
    return c.body(text, 200, { "content-type": type });
  });

  return routes;
}
