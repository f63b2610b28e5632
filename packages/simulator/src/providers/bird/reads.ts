import type { Domain, EmailMessage, WebhookEndpoint } from "@messagebird/sdk";
import type { Backend } from "../../backend.ts";
import { isoTime } from "../../clock.ts";
import type { Api, Request } from "../../http/api.ts";
import { queryNumber, refuse } from "../../http/validate.ts";
import type { Entry } from "../../ledger.ts";
import { error, newId } from "./errors.ts";
import { eventTypes } from "./events.ts";
import { type BirdSettings, messageOf } from "./message.ts";

/** The cursor is an offset, which callers cannot tell since cursors are opaque. */
function page<Item>(request: Request, items: readonly Item[], show: (item: Item, index: number) => unknown): object {
  const start = queryNumber(request, "starting_after", 0);
  const end = start + Math.min(queryNumber(request, "limit", 25), 100);
  return {
    data: items.slice(start, end).map((item, index) => show(item, start + index)),
    next_cursor: end < items.length ? String(end) : null,
    prev_cursor: null,
    refresh_cursor: null,
  };
}

function message({ copy, heading, events }: Entry<BirdSettings>): EmailMessage {
  return messageOf(copy, heading, events);
}

export function readsFor(backend: Backend<BirdSettings>, workspaceId: string): Api<BirdSettings>["reads"] {
  const { random } = backend;
  const times = { created_at: isoTime(backend.createdAt), updated_at: isoTime(backend.createdAt) };
  const webhookId = newId("whk", random);
  const verified = { status: "verified" } as const;
  const domain = (name: string, index: number): Domain => ({
    id: `dom_${String(index).padStart(26, "0")}`,
    workspace_id: workspaceId,
    domain: name,
    vendor: "other",
    status: "verified",
    settings: { click_tracking: false, open_tracking: false },
    dkim: { mode: "txt", selector: "bird", key_size: 2048 },
    capabilities: { sending: verified, return_path: verified, dmarc: verified, tracking: { status: "not_configured" } },
    dns_records: [],
    ...times,
  });
  const webhook = ({ href }: URL): WebhookEndpoint => ({
    id: webhookId,
    url: href,
    events: [...eventTypes],
    status: "active",
    ...times,
  });

  return {
    "GET /v1/email/messages": (request) => {
      const tags = Object.fromEntries(request.query.getAll("tag").map((tag) => tag.split(":")));
      return page(request, backend.searchable.withTags(tags), message);
    },
    "GET /v1/email/messages/*": (_, id) =>
      message(backend.searchable.withId(id) ?? refuse(error(random, "NotFound", "No such message."))),
    "GET /v1/email/domains": (request) => {
      const name = request.query.get("name");
      if (name === null) return page(request, backend.listDomains(), domain);
      return page(request, backend.isVerified(name) ? [name] : [], domain);
    },
    "GET /v1/webhooks": (request) => page(request, backend.outbox.url ? [backend.outbox.url] : [], webhook),
  };
}
