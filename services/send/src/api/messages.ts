import { type Key, roles } from "@waybill/core";
import { type KeyEnv, type Keyring, problem, requireRole } from "@waybill/http";
import { findMessage } from "@waybill/store";
import { Hono } from "hono";
import { z } from "zod";
import type { SendContext } from "../context.ts";

const messageId = z.guid();

export const mayRead = (key: Key, message: { app: string }): boolean => key.role !== "app" || message.app === key.name;

export function messageRoutes(keyring: Keyring, { db }: SendContext): Hono<KeyEnv> {
  const routes = new Hono<KeyEnv>();

  routes.get("/messages/:id", requireRole(keyring, ...roles), async (c) => {
    const id = messageId.safeParse(c.req.param("id"));
    const message = id.success ? await findMessage(db, id.data) : undefined;
    // One answer for both, so that an app cannot learn which ids exist.
    if (!message || !mayRead(c.get("key"), message)) return problem(404, "No message has this id.", { field: "id" });
    return c.json(message);
  });

  return routes;
}
