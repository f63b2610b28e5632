import { type Endpoint, type NoticeEntry, noticeQuerySchema } from "@waybill/notify";
import { noticeStates } from "@waybill/store";
import { html } from "hono/html";
import type { ConsoleContext, Routes, Section, Viewer } from "../context.ts";
import { addChanges, urlOf } from "../controls/endpoints.ts";
import { checked, parameter } from "../forms.ts";
import { page } from "../ui/layout.ts";
import { link } from "../ui/links.ts";
import { counted, number } from "../ui/numbers.ts";
import {
  badge,
  buttonLink,
  type Content,
  callout,
  capitalized,
  card,
  chip,
  empty,
  facts,
  heading,
  pager,
  postForm,
  quoted,
  select,
  table,
} from "../ui/parts.ts";

const endpointTones = { active: "good", failing: "warn", disabled: "bad", orphaned: "bad" } as const;
const noticeTones = { pending: "info", succeeded: "good", failed: "bad" } as const;

const stateBadge = ({ state }: Endpoint): Content => badge(endpointTones[state], state);

const actionButton = (viewer: Viewer, url: string, label: string): Content =>
  viewer.isAdmin && postForm(viewer, url, html`<button>${label}</button>`);

const addForm = html`<div class="fields">
    <label>URL <input type="url" name="url" required></label>
    <label>Types <input name="types" placeholder="All, or email.bounced,provider.down"></label>
    <label>App <input name="app" placeholder="All"></label>
    <label>Contact e-mail <input type="email" name="contact_email"></label>
    ${select("Payload", "payload", { full: "Full", thin: "Thin" })}
    ${select("Signature", "scheme", { v1: "v1: shared secret", v1a: "v1a: key pair" })}
  </div>
  <div><button class="primary">Add</button></div>`;

const replayForm = html`<div class="fields">
    <label>Since <input name="since" value="24h" required></label>
    <label>Until <input name="until" placeholder="Now, or 2030-01-31T09:00:00Z"></label>
    ${select("Which", "state", { failed: "Failed", pending: "Pending", "": "All" }, "failed")}
  </div>
  <div><button>Replay</button></div>`;

function warnings({ state, disabled_reason, last_error, alert, owner }: Endpoint): Content {
  return [
    state === "orphaned" && callout("bad", `The key ${owner} is gone or has lost its role, so nothing is posted.`),
    disabled_reason && callout("bad", `Disabled because ${disabled_reason}. Its notices wait until it is enabled.`),
    state === "failing" && callout("warn", `The latest try failed: it ${last_error}.`),
    alert?.reason && callout("warn", html`Its owner was not told: ${quoted(alert.reason)}.`),
  ];
}

const summary = (endpoint: Endpoint, { times }: Viewer): Content =>
  facts([
    ["State", stateBadge(endpoint)],
    ["URL", endpoint.url ? quoted(endpoint.url) : "Only admins see the rest of the URL"],
    ["Hears of", endpoint.app ? `Mail from ${endpoint.app}` : "All mail"],
    ["Payload", capitalized(endpoint.payload)],
    ["Signature", endpoint.public_key ? html`v1a <code>${endpoint.public_key}</code>` : "v1"],
    ["Old keys sign until", endpoint.old_keys_expire_at && times.full(endpoint.old_keys_expire_at)],
    ["Failing since", endpoint.failing_since && times.full(endpoint.failing_since)],
    ["Contact", endpoint.contact_email ? quoted(endpoint.contact_email) : "Nobody is told if it is disabled"],
    ["Types", endpoint.types.join(", ")],
  ]);

function noticeRow(
  endpointId: string,
  { id, state, body, tries, next_try_at }: NoticeEntry,
  viewer: Viewer,
): Content[] {
  const latest = tries.at(-1);
  return [
    html`<a href="${urlOf(endpointId, `/notices/${id}`)}">${body.type}</a>`,
    badge(noticeTones[state], state),
    latest && capitalized(latest.error ?? `answered ${latest.status}`),
    next_try_at && viewer.times.brief(next_try_at),
    viewer.times.brief(body.timestamp),
  ];
}

function addPages(routes: Routes, { endpoints, notices }: ConsoleContext): void {
  routes.get("/", async (c) => {
    const viewer = c.get("viewer");
    const rows = (await endpoints.list(viewer.key)).map((endpoint) => [
      html`<a href="${urlOf(endpoint.id)}">${quoted(endpoint.origin)}</a>`,
      stateBadge(endpoint),
      endpoint.owner,
      endpoint.app ?? "All apps",
      counted(endpoint.types.length, "type"),
    ]);
    const nothing = empty("No endpoint yet", "An app registers one with POST /endpoints, to hear of its mail.");
    const form = card("Add an endpoint", postForm(viewer, link("/endpoints"), addForm));
    return page(c, "Endpoints", [
      heading("Endpoints", "Where Waybill posts signed notices of deliveries, bounces and failures."),
      viewer.isAdmin && html`<details><summary>Add an endpoint</summary>${form}</details>`,
      html`<div class="card">${rows.length > 0 ? table(["Endpoint", "State", "Owner", "Mail of", "Wants"], rows) : nothing}</div>`,
    ]);
  });

  routes.get("/:id", async (c) => {
    const viewer = c.get("viewer");
    const endpoint = await endpoints.find(viewer.key, c.req.param("id"));
    const { id } = endpoint;
    const query = checked(noticeQuerySchema, { state: parameter(c, "state"), cursor: parameter(c, "cursor") });
    const { data, next_cursor } = await notices.list(viewer.key, id, query);
    const rows = data.map((notice) => noticeRow(id, notice, viewer));
    const chips = [undefined, ...noticeStates].map((state) =>
      chip(link(`/endpoints/${id}`, { state }), capitalized(state ?? "all"), state === query.state),
    );
    const actions = viewer.isAdmin && [
      endpoint.disabled_at
        ? actionButton(viewer, urlOf(id, "/enable"), "Enable")
        : [
            actionButton(viewer, urlOf(id, "/test"), "Send a test"),
            actionButton(viewer, urlOf(id, "/disable"), "Disable"),
          ],
      buttonLink(urlOf(id, "/rotate"), "Rotate the key…"),
      buttonLink(urlOf(id, "/delete"), "Delete…"),
    ];
    const replay = card("Replay a time range", postForm(viewer, urlOf(id, "/replay"), replayForm));
    const nothing = empty("No notices", "They appear here as things happen to mail.");
    return page(c, endpoint.origin, [
      heading(quoted(endpoint.origin), `An endpoint of ${endpoint.owner}`, actions),
      warnings(endpoint),
      card("Settings", summary(endpoint, viewer)),
      viewer.isAdmin && html`<details><summary>Replay a time range</summary>${replay}</details>`,
      html`<nav class="chips" aria-label="State">${chips}</nav>`,
      html`<div class="card">${rows.length > 0 ? table(["Notice", "State", "Latest try", "Next try", "When"], rows) : nothing}</div>`,
      pager(`/endpoints/${id}`, { state: query.state }, query.cursor, next_cursor),
    ]);
  });

  routes.get("/:id/notices/:notice", async (c) => {
    const viewer = c.get("viewer");
    const endpointId = c.req.param("id");
    const { id, state, body, tries } = await notices.find(viewer.key, endpointId, c.req.param("notice"));
    const rows = tries.map(({ started_at, status, error, duration_ms }) => [
      viewer.times.full(started_at),
      capitalized(error ?? `answered ${status}`),
      `${number(duration_ms)} ms`,
    ]);
    return page(c, body.type, [
      heading(body.type, html`${badge(noticeTones[state], state)} <code>${id}</code>`, [
        actionButton(viewer, urlOf(endpointId, `/notices/${id}/replay`), "Replay"),
        "message_id" in body.data && buttonLink(link(`/messages/${body.data.message_id}`), "Go to the message"),
        buttonLink(urlOf(endpointId), "Go to the endpoint"),
      ]),
      card("Tries", rows.length > 0 ? table(["When", "Result", "Took"], rows) : html`<p class="muted">None yet.</p>`),
      card("Body", html`<pre>${JSON.stringify(body, null, 2)}</pre>`),
    ]);
  });
}

export const endpoints: Section = {
  label: "Endpoints",
  path: "/endpoints",
  addRoutes(routes, context) {
    addPages(routes, context);
    addChanges(routes, context);
  },
};
