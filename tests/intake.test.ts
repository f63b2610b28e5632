import { randomUUID } from "node:crypto";
import { simulatedTypes } from "@waybill/simulator";
import { Webhook } from "standardwebhooks";
import { afterAll, describe, expect, test } from "vitest";
import { startSystem } from "./support/system.ts";

const system = await startSystem({
  accounts: simulatedTypes.map((type) => ({ name: type, type })),
  provider: Object.fromEntries(simulatedTypes.map((type) => [type, { senders: [`${type}.example`] }])),
});
afterAll(() => system.stop());

const post = async (provider, { headers, body }) =>
  (await fetch(`${system.intakeUrl}/webhooks/${provider}`, { method: "POST", headers, body })).status;

async function delivered(type) {
  const id = await system.send({ from: `shop@${type}.example`, to: `${randomUUID()}@customer.example` });
  await system.until(id, "delivered");
  return { id, copy: system.account(type).copies.find(({ waybillId }) => waybillId === id) };
}

const eventsOf = async (id, type) => (await system.message(id)).events.filter((event) => event.type === type);

function signedByResend(body, id = randomUUID()) {
  const now = new Date();
  const signature = new Webhook(system.account("resend").config.webhook.secrets[0]).sign(id, now, body);
  const timestamp = String(Math.floor(now.getTime() / 1000));
  return { body, headers: { "svix-id": id, "svix-timestamp": timestamp, "svix-signature": signature } };
}

describe.each(simulatedTypes)("%s", (type) => {
  test("the same webhook posted 20 times at once gives one row and one payload", async () => {
    const { id, copy } = await delivered(type);
    const request = system.account(type).signedWebhook(copy, "bounce");
    const statuses = await Promise.all(Array.from({ length: 20 }, () => post(type, request)));
    expect(new Set(statuses)).toEqual(new Set([200]));
    expect(await eventsOf(id, "bounced")).toMatchObject([{ bounce_class: "hard", attempt: 1 }]);
    expect(await system.rows(`select reason from suppressions where message_id = '${id}'`)).toEqual([
      { reason: "hard_bounce" },
    ]);
    const orphans = "select id from webhook_payloads except select payload_id from delivery_events";
    expect(await system.rows(orphans)).toEqual([]);
  });

  test("a request without a signature is refused and stores nothing", async () => {
    expect(await post(type, { body: '{"type":"unsigned-marker"}' })).toBe(401);
    expect(await system.rows("select id from webhook_payloads where body like '%unsigned-marker%'")).toEqual([]);
  });
});

test("a Bird event that is replayed under new ids is stored once, and clicks on two links stay two", async () => {
  const { id, copy } = await delivered("bird");
  const signer = new Webhook(system.account("bird").config.webhook.secrets[0]);
  const click = JSON.parse(system.account("bird").signedWebhook(copy, "click").body);
  const postClick = (url) => {
    const body = JSON.stringify({ ...click, data: { ...click.data, url } });
    const [webhookId, now] = [randomUUID(), new Date()];
    const headers = {
      "webhook-id": webhookId,
      "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
      "webhook-signature": signer.sign(webhookId, now, body),
    };
    return post("bird", { headers, body });
  };
  const [one, other] = ["https://shop.example/1", "https://shop.example/2"];
  expect(await Promise.all([one, one, one, other].map(postClick))).toEqual([200, 200, 200, 200]);
  expect(await postClick(one)).toBe(200);
  expect(await eventsOf(id, "clicked")).toHaveLength(2);
});

test("NUL, lone surrogates and absurd values are cleaned, and fail no other webhook in the group", async () => {
  const { id, copy } = await delivered("resend");
  const data = {
    email_id: "x\0".repeat(5000),
    to: ["a\0\ud800@x.example"],
    tags: { waybill_id: "not an id", waybill_attempt: "9".repeat(30) },
    bounce: { type: "Permanent", message: `no\0such\udc00user${"!".repeat(100_000)}` },
  };
  const hostile = JSON.stringify({ type: "email.bounced", created_at: "+275760-09-13T00:00:00Z", data });
  const requests = [
    signedByResend(hostile, "hostile"),
    signedByResend("not json \0", "raw-nul"),
    system.account("resend").signedWebhook(copy, "open"),
  ];
  expect(await Promise.all(requests.map((request) => post("resend", request)))).toEqual([200, 200, 200]);
  expect(await eventsOf(id, "opened")).toHaveLength(1);
  const [row] = await system.rows("select detail, message_id from delivery_events where provider_event_id = 'hostile'");
  expect(row).toEqual({ detail: expect.stringContaining("no\uFFFDsuch\uFFFDuser"), message_id: null });
});

test("an event about other people's mail is stored unlinked and blocks nobody", async () => {
  const data = { email_id: randomUUID(), to: ["stranger@x.example"], bounce: { type: "Permanent" } };
  expect(await post("resend", signedByResend(JSON.stringify({ type: "email.bounced", data })))).toBe(200);
  expect(await system.rows("select message_id from delivery_events where recipient = 'stranger@x.example'")).toEqual([
    { message_id: null },
  ]);
  expect(await system.rows("select from suppressions where address = 'stranger@x.example'")).toEqual([]);
});

test("a body over 2 MB is refused", async () => {
  expect(await post("resend", signedByResend("x".repeat(2 * 1024 * 1024 + 1)))).toBe(413);
});

test("the public port serves health checks and nothing of the API", async () => {
  const statusOf = async (path) => (await fetch(system.intakeUrl + path)).status;
  expect(await Promise.all(["/healthz", "/readyz", "/metrics", "/messages"].map(statusOf))).toEqual([
    200, 200, 404, 404,
  ]);
  expect(await post("nobody", { body: "{}" })).toBe(404);
});
