import { expect, test } from "vitest";
import { allBytes, start } from "./support.ts";

const message = {
  from: { email: "shop@shop.example", name: "Zoë" },
  to: ['"Doe, Jane" <Jane@example.com>'],
  subject: "Grüße",
  html: "<p>ü</p>",
};

test("decodes a mail, which is tracked marketing unless it says otherwise", async () => {
  const { account, client } = await start("bird");
  const answer = await client.email.send({
    ...message,
    attachments: [{ filename: "a.dat", content: allBytes.toString("base64") }],
  });
  expect(answer).toMatchObject({
    id: expect.stringMatching(/^em_[0-9a-z]{26}$/),
    status: "accepted",
    accepted_count: 1,
  });
  expect(account.copies[0]).toMatchObject({
    settings: { category: "marketing", track_opens: true, track_clicks: true },
    mail: {
      from: message.from,
      to: [{ name: "Doe, Jane", email: "Jane@example.com" }],
      attachments: [{ content: allBytes }],
    },
  });
});

test("enforces its limits, on a whole batch too", async () => {
  const { account, client } = await start("bird");
  const bad = [
    { tags: [{ name: "a", value: "v".repeat(65) }] },
    { headers: { "Return-Path": "a@b.example" } },
    { headers: { "List-Unsubscribe": "<https://shop.example/u>" } },
    { metadata: { a: "x".repeat(2048) } },
    { html: undefined },
  ];
  for (const change of bad) {
    await expect(client.email.send({ ...message, ...change })).rejects.toMatchObject({ code: "E01001" });
  }
  await expect(client.email.sendBatch({ messages: [message, { ...message, ...bad[0] }] })).rejects.toMatchObject({
    param: "messages[1].tags[0].value",
  });
  expect(account.copies).toEqual([]);
  const { data } = await client.email.sendBatch({ messages: [message, message] });
  expect(data.map(({ id }) => id)).toEqual(account.copies.map((copy) => copy.providerMessageId));
});

test("answers look-ups", async () => {
  const { account, client, send } = await start("bird", { verifiedDomains: ["shop.example"] });
  const id = await send(["a@example.com", "bounce@example.com"], { id: "wanted" });
  await send();
  expect((await client.email.list({ tag: ["waybill_id:wanted"] })).data).toMatchObject([{ id }]);
  expect(await client.email.get(id)).toMatchObject({ status: "partial_failure", delivered_count: 1, bounced_count: 1 });
  expect((await client.domains.list()).data).toMatchObject([{ domain: "shop.example", status: "verified" }]);
  expect((await client.webhooks.list()).data).toMatchObject([{ status: "active" }]);
  await account.setFaults("no-evidence");
  expect((await client.email.list({ tag: ["waybill_id:wanted"] })).data).toEqual([]);
});

test("signs webhooks that the SDK accepts; a bounce after delivery is out of band", async () => {
  const { account, client, send } = await start("bird");
  const id = await send();
  const { headers, body } = account.signedWebhook(account.copies[0], "bounce");
  expect(client.webhooks.unwrap(body, headers, { secret: account.config.webhook.secrets[0] })).toMatchObject({
    type: "email.out_of_band_bounce",
    data: { email_id: id, recipient: "ada@example.com", bounce_type: "hard" },
  });
});
