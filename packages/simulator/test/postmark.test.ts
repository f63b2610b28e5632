import { expect, test } from "vitest";
import { allBytes, start } from "./support.ts";

const message = {
  From: "Zoë <shop@shop.example>",
  To: '"Doe, Jane" <Jane@example.com>, b@example.com',
  Subject: "Grüße",
  HtmlBody: "<p>ü</p>",
};

test("decodes a mail", async () => {
  const { account, client } = await start("postmark");
  const Attachments = [
    { Name: "logo.png", Content: allBytes.toString("base64"), ContentType: "image/png", ContentID: "cid:logo" },
  ];
  await client.sendEmail({
    ...message,
    Bcc: "c@example.com",
    Headers: [{ Name: "X-Order", Value: "17" }],
    Attachments,
  });
  expect(account.copies[0].mail).toEqual({
    from: { name: "Zoë", email: "shop@shop.example" },
    to: [{ name: "Doe, Jane", email: "Jane@example.com" }, { email: "b@example.com" }],
    cc: [],
    bcc: [{ email: "c@example.com" }],
    reply_to: [],
    subject: "Grüße",
    html: "<p>ü</p>",
    headers: { "X-Order": "17" },
    attachments: [{ filename: "logo.png", content: allBytes, content_type: "image/png", content_id: "logo" }],
  });
});

test("a batch takes its good members and names the fault of each other", async () => {
  const { account, client } = await start("postmark");
  const changes = [
    {},
    { To: "Doe, Jane <j@example.com>" },
    { To: "a@example.com b@example.com" },
    { Metadata: { ["k".repeat(21)]: "v" } },
    { Attachments: [{ Name: "a.exe", Content: "AA==", ContentType: "a/b", ContentID: null }] },
    { MessageStream: "other" },
    { To: "suppressed@example.com" },
    { HtmlBody: "" },
  ];
  const answers = await client.sendEmailBatch(changes.map((change) => ({ ...message, ...change })));
  expect(answers.map((answer) => answer.ErrorCode)).toEqual([0, 300, 300, 300, 411, 1235, 406, 300]);
  expect(account.copies).toMatchObject([{ providerMessageId: answers[0].MessageID }]);
  await expect(client.sendEmailBatch(Array(501).fill(message))).rejects.toMatchObject({ code: 410 });
  await expect(client.sendEmail({ ...message, TextBody: "x".repeat(11 << 20) })).rejects.toMatchObject({
    statusCode: 413,
  });
});

test("names inactive recipients, and mails the others", async () => {
  const To = "Suppressed@example.com, a@example.com";
  const usual = await start("postmark");
  expect((await usual.client.sendEmail({ ...message, To })).Message).toContain(
    "inactive addresses: suppressed@example.com.",
  );
  const odd = await start("postmark", { postmarkPartial406: true });
  await expect(odd.client.sendEmail({ ...message, To })).rejects.toMatchObject({
    recipients: ["suppressed@example.com"],
  });
  for (const { account } of [usual, odd]) expect(account.copies).toMatchObject([{ recipients: ["a@example.com"] }]);
});

test("finds a mail by its metadata, unless there is no evidence", async () => {
  const { account, client, send } = await start("postmark");
  const MessageID = await send("a@example.com", { id: "wanted" });
  await send("a@example.com", { id: "other" });
  const search = () => client.getOutboundMessages({ count: 5, offset: 0, metadata_waybill_id: "wanted" });
  expect(await search()).toMatchObject({
    TotalCount: 1,
    Messages: [{ MessageID, Metadata: { waybill_attempt: "2" } }],
  });
  await account.setFaults("no-evidence");
  expect(await search()).toEqual({ TotalCount: 0, Messages: [] });
});

test("describes the server, and posts with the credentials that it lists", async () => {
  const { account, client, intake, send, drained } = await start("postmark");
  expect(await client.getServer()).toMatchObject({ DeliveryType: "Live" });
  expect(await client.getMessageStream("outbound")).toMatchObject({ MessageStreamType: "Transactional" });
  const [{ Url, HttpAuth }] = (await client.getWebhooks()).Webhooks;
  expect([Url, HttpAuth.Password]).toEqual([`${intake.url}/webhooks/main`, account.config.webhook.secrets[0]]);
  const MessageID = await send("bounce@example.com");
  await drained();
  expect(intake.posts[0].headers.authorization).toBe(`Basic ${btoa(`${HttpAuth.Username}:${HttpAuth.Password}`)}`);
  expect(JSON.parse(intake.posts[0].body)).toMatchObject({
    Type: "HardBounce",
    MessageID,
    Email: "bounce@example.com",
  });
});
