import { type MessageFilter, messageSearchSchema, type Status } from "@waybill/core";
import { download } from "@waybill/formats";
import { exportMessages, type MessageRow, type Page, searchMessages, toMessageFilter } from "@waybill/store";
import { html } from "hono/html";
import type { ConsoleContext, Section, Visit } from "../context.ts";
import { checked, parameter } from "../forms.ts";
import { messageList } from "../message/list.ts";
import { addMessageRoutes } from "../message/routes.ts";
import { page } from "../ui/layout.ts";
import { link } from "../ui/links.ts";
import {
  buttonLink,
  type Content,
  callout,
  chip,
  empty,
  heading,
  hiddenFields,
  type Markup,
  pager,
  providerOptions,
  retentionNote,
  searchBox,
  select,
} from "../ui/parts.ts";

/** All of a search is in its URL, so that it can be pasted into a ticket. */
type Search = Record<"q" | "status" | "provider" | "app" | "since" | "until", string>;

const statusChips: Record<string, Status[]> = {
  All: [],
  Delivered: ["delivered"],
  Sent: ["sent"],
  Waiting: ["queued", "sending"],
  Deferred: ["deferred"],
  Uncertain: ["uncertain"],
  Bounced: ["bounced"],
  Complained: ["complained"],
  Failed: ["failed", "rejected", "expired"],
  Suppressed: ["suppressed"],
  Canceled: ["canceled"],
};

const datePresets = { "Any time": "", "Last hour": "1h", "24 hours": "24h", "7 days": "7d", "30 days": "30d" };

/** What a `datetime-local` field sends. Ours are labelled UTC, so that a link means the same to everyone. */
const fieldTime = /^\d{4}-\d\d-\d\dT\d\d:\d\d$/;
const withZone = (time: string): string => (fieldTime.test(time) ? `${time}:00Z` : time);

const searchOf = (c: Visit): Search => ({
  q: parameter(c, "q"),
  status: parameter(c, "status"),
  provider: parameter(c, "provider"),
  app: parameter(c, "app"),
  since: parameter(c, "from") || parameter(c, "since"),
  until: parameter(c, "until"),
});

function filterOf(c: Visit, search: Search): MessageFilter {
  const fields = checked(messageSearchSchema, {
    ...search,
    since: withZone(search.since),
    until: withZone(search.until),
  });
  return toMessageFilter(fields, c.get("viewer").times.now);
}

const exportButtons = (search: Search): Content => [
  buttonLink(link("/messages", { ...search, format: "csv" }), "Export CSV"),
  buttonLink(link("/messages", { ...search, format: "jsonl" }), "JSON Lines"),
];

function searchForm(search: Search, context: ConsoleContext): Markup {
  const { q, status, provider, app, since, until } = search;
  const from = fieldTime.test(since) ? since : "";
  const byStatus = Object.entries(statusChips).map(([label, wanted]) =>
    chip(link("/messages", { ...search, status: wanted.join() }), label, status === wanted.join()),
  );
  const byDate = Object.entries(datePresets).map(([label, ago]) =>
    chip(link("/messages", { ...search, since: ago, until: "" }), label, since === ago && !until),
  );
  return html`<form action="${link("/messages")}" role="search" class="stack">
    ${searchBox(q, "Search messages", "Address, subject, message id or tag:name=value")}
    ${hiddenFields({ status, since: !from && since })}
    <nav class="chips" aria-label="Status">${byStatus}</nav>
    <nav class="chips" aria-label="Time">${byDate}</nav>
    <details ${(provider || app || from || until) && "open"}>
      <summary>More filters</summary>
      <div class="fields">
        ${select("Provider", "provider", providerOptions(context), provider)}
        <label>App <input name="app" value="${app}"></label>
        <label>From (UTC) <input type="datetime-local" name="from" value="${from}"></label>
        <label>Until (UTC) <input type="datetime-local" name="until" value="${until}"></label>
        <div><button>Apply</button></div>
      </div>
    </details>
  </form>`;
}

function nothingFound(search: Search, { next_cursor }: Page<MessageRow>, context: ConsoleContext): Markup {
  if (next_cursor) return empty("No match so far", "The next page searches further back.");
  if (Object.values(search).some(Boolean)) {
    const advice = html`An address must be whole; any part of a subject will do. Log entries are never purged, so age
      alone hides no message. <a href="${link("/messages")}">Clear the search</a>`;
    return empty("No message matches", advice);
  }
  const start: Content = context.sandbox && html` <a href="${link("/sandbox")}">Send one from the sandbox.</a>`;
  return empty(
    "No mail yet",
    html`Every message appears here as soon as an app calls <code>POST /send</code>.${start}`,
  );
}

export const messages: Section = {
  label: "Messages",
  path: "/messages",
  addRoutes(routes, context) {
    routes.get("/", async (c) => {
      const search = searchOf(c);
      const filter = filterOf(c, search);
      const cursor = parameter(c, "cursor") || undefined;
      const format = parameter(c, "format");
      if (format === "csv" || format === "jsonl")
        return download("messages", exportMessages(context.db, filter), format, context.log);

      const found = await searchMessages(context.db, filter, { cursor });
      const [only, second] = found.data;
      if (filter.anyId && only && !second) return c.redirect(link(`/messages/${only.id}`));

      const { times } = c.get("viewer");
      return page(c, "Messages", [
        heading("Messages", undefined, exportButtons(search)),
        searchForm(search, context),
        html`<div class="card">${only ? messageList(found.data, times) : nothingFound(search, found, context)}</div>`,
        found.searched_back_to &&
          callout("quiet", html`Searched back to ${times.full(found.searched_back_to)}. Older mail may match too.`),
        pager("/messages", search, cursor, found.next_cursor),
        html`<p class="hint">${retentionNote(context.retention)}</p>`,
      ]);
    });
    addMessageRoutes(routes, context);
  },
};
