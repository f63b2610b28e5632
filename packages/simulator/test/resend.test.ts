import { expect, test } from "vitest";
import { allBytes, start } from "./support.ts";

const email = {
  from: "Zoë <shop@shop.example>",
  to: '"Doe, Jane" <Jane@example.com>',
  subject: "Grüße",
  html: "<p>ü</p>",
};
const attachments = [
  { filename: "logo.png", content: allBytes.toString("base64"), contentType: "image/png", contentId: "logo" },
];

test("decodes a mail, and derives a text part unless told not to", async () => {
  const { account, client } = await start("resend");
  await client.emails.send({ ...email, replyTo: "help@shop.example", attachments });
  await client.emails.send({ ...email, text: "" });
  expect(account.copies[0].mail).toMatchObject({
    from: { name: "Zoë", email: "shop@shop.example" },
    to: [{ name: "Doe, Jane", email: "Jane@example.com" }],
    reply_to: [{ email: "help@shop.example" }],
    attachments: [{ filename: "logo.png", content: allBytes, content_type: "image/png", content_id: "logo" }],
  });
  expect(account.copies.map(({ mail }) => mail.text)).toEqual(["ü", undefined]);
});

test("enforces its limits", async () => {
  const { client } = await start("resend", { refusePlaceholderDomains: true });
  const refusal = async (change) =>
    (await client.emails.send({ ...email, to: "a@customer.org", ...change })).error?.name;
  expect(await refusal({})).toBeUndefined();
  expect(await refusal({ to: "a@example.com" })).toBe("validation_error");
  expect(await refusal({ tags: [{ name: "a", value: "b.c" }] })).toBe("validation_error");
  expect(await refusal({ subject: undefined })).toBe("missing_required_field");
  expect(await refusal({ from: "nobody" })).toBe("invalid_from_address");
  expect(await refusal({ attachments: [{ filename: "a.txt", content: "data:,a" }] })).toBe("invalid_attachment");
});

test("a strict batch is all or nothing, and a permissive one is not", async () => {
  const { account, client } = await start("resend");
  const mixed = [{ ...email, to: "invalid@example.com" }, email];
  expect((await client.batch.send(mixed)).error).toMatchObject({ statusCode: 422 });
  expect((await client.batch.send([{ ...email, attachments }])).error).toMatchObject({ statusCode: 422 });
  expect((await client.batch.send(Array(101).fill(email))).error).toMatchObject({ statusCode: 422 });
  expect(account.copies).toEqual([]);
  const { data } = await client.batch.send([email, email]);
  expect(data.data).toEqual(account.copies.map((copy) => ({ id: copy.providerMessageId })));
  expect((await client.batch.send(mixed, { batchValidation: "permissive" })).data.errors).toMatchObject([{ index: 0 }]);
  expect(account.copies).toHaveLength(3);
});

test("answers look-ups, and signs webhooks that the SDK accepts", async () => {
  const { account, client, send } = await start("resend", { verifiedDomains: ["shop.example"] });
  const id = await send("bounce@example.com");
  expect((await client.emails.get(id)).data).toMatchObject({ id, last_event: "bounced" });
  expect((await client.domains.list()).data.data).toMatchObject([{ name: "shop.example", status: "verified" }]);
  expect((await client.webhooks.list()).data.data).toMatchObject([{ status: "enabled" }]);
  expect((await client.usage.get()).data.emails.daily.used).toBe(1);
  const { headers, body } = account.signedWebhook(account.copies[0], "unsent");
  const event = client.webhooks.verify({
    payload: body,
    headers: { id: headers["svix-id"], timestamp: headers["svix-timestamp"], signature: headers["svix-signature"] },
    webhookSecret: account.config.webhook.secrets[0],
  });
  expect(event).toMatchObject({ type: "email.failed", data: { email_id: id, tags: { waybill_id: "m1" } } });
});
