import { verify, X509Certificate } from "node:crypto";
import * as sdk from "@aws-sdk/client-sesv2";
import { expect, test } from "vitest";
import { allBytes, start, until } from "./support.ts";

const Simple = { Subject: { Data: "Grüße", Charset: "UTF-8" }, Body: { Html: { Data: "<p>ü</p>", Charset: "UTF-8" } } };
const command = (more) =>
  new sdk.SendEmailCommand({
    FromEmailAddress: "=?UTF-8?B?Wm/Dqw==?= <shop@shop.example>",
    Destination: { ToAddresses: ['"Doe, Jane" <Jane@example.com>'], BccAddresses: ["hidden@example.com"] },
    Content: { Simple },
    ...more,
  });
const addressing = {
  from: { name: "Zoë", email: "shop@shop.example" },
  to: [{ name: "Doe, Jane", email: "Jane@example.com" }],
  bcc: [{ email: "hidden@example.com" }],
  subject: "Grüße",
};

function getFromAws(account, address) {
  const url = new URL(address);
  expect(url.origin).toBe("https://sns.eu-west-1.amazonaws.com");
  return fetch(account.config.webhook.sns_base_url + url.pathname + url.search);
}

async function isAuthentic(account, envelope, fields) {
  const certificate = new X509Certificate(await (await getFromAws(account, envelope.SigningCertURL)).text());
  const signed = fields.map((name) => `${name}\n${envelope[name]}\n`).join("");
  const hash = { 1: "sha1", 2: "sha256" }[envelope.SignatureVersion];
  return verify(hash, Buffer.from(signed), certificate.publicKey, Buffer.from(envelope.Signature, "base64"));
}

test("decodes simple content, and corrupts an attachment that is not sent as base64", async () => {
  const { account, client } = await start("ses");
  const Attachments = [
    { FileName: "a.dat", RawContent: allBytes, ContentTransferEncoding: "BASE64" },
    { FileName: "b.dat", RawContent: allBytes },
  ];
  await client.send(command({ Content: { Simple: { ...Simple, Attachments } } }));
  const { mail } = account.copies[0];
  expect(mail).toMatchObject({ ...addressing, html: "<p>ü</p>" });
  expect(mail.attachments.map(({ content }) => content.equals(allBytes))).toEqual([true, false]);
  expect(account.pendingWebhooks() + account.acknowledgedEvents.length, "no configuration set, no events").toBe(0);
});

test("decodes raw content", async () => {
  const { account, client } = await start("ses");
  const lines = [
    "From: =?UTF-8?Q?Zo=C3=AB?= <shop@shop.example>",
    'To: "Doe, Jane" <Jane@example.com>',
    "Subject: =?UTF-8?Q?Gr=C3=BC=C3=9Fe?=",
    "X-Order: 17",
    "Content-Type: multipart/mixed; boundary=b",
    "",
    "--b",
    "Content-Type: text/plain; charset=utf-8",
    "Content-Transfer-Encoding: base64",
    "",
    btoa("Hello"),
    "--b",
    "Content-Type: image/png; name=logo.png",
    "Content-ID: <logo>",
    "Content-Transfer-Encoding: base64",
    "",
    allBytes.toString("base64"),
    "--b--",
  ];
  await client.send(command({ Content: { Raw: { Data: Buffer.from(lines.join("\r\n")) } } }));
  expect(account.copies[0].mail).toEqual({
    ...addressing,
    cc: [],
    reply_to: [],
    text: "Hello",
    headers: { "X-Order": "17" },
    attachments: [{ filename: "logo.png", content: allBytes, content_type: "image/png", content_id: "logo" }],
  });
});

test("enforces its limits", async () => {
  const { account, client } = await start("ses");
  const bad = [
    { EmailTags: [{ Name: "a", Value: "b.c" }] },
    { FromEmailAddress: "Zoë <shop@shop.example>" },
    { Destination: { ToAddresses: Array.from({ length: 51 }, (_, n) => `r${n}@example.com`) } },
    { Content: { Simple: { ...Simple, Headers: [{ Name: "Message-ID", Value: "<a@b>" }] } } },
    { Content: { Simple: { ...Simple, Attachments: [{ FileName: "a.EXE", RawContent: allBytes }] } } },
    { Content: { Raw: { Data: Buffer.from(`From: a@shop.example\r\n\r\n${"x".repeat(1001)}`) } } },
  ];
  for (const more of bad) await expect(client.send(command(more))).rejects.toBeInstanceOf(sdk.BadRequestException);
  await expect(client.send(command({ ConfigurationSetName: "other" }))).rejects.toBeInstanceOf(sdk.NotFoundException);
  expect(account.copies).toEqual([]);
});

test("checks the request's signature", async () => {
  const { account } = await start("ses");
  const credentials = { accessKeyId: account.config.access_key_id, secretAccessKey: "wrong" };
  const client = new sdk.SESv2Client({ endpoint: account.url, region: "eu-west-1", credentials, maxAttempts: 1 });
  await expect(client.send(command())).rejects.toMatchObject({ name: "InvalidSignatureException" });
});

test("describes the account", async () => {
  const { account, client } = await start("ses", { verifiedDomains: ["shop.example"], rateLimit: 14 });
  expect(await client.send(new sdk.GetAccountCommand({}))).toMatchObject({ SendQuota: { MaxSendRate: 14 } });
  const identity = (EmailIdentity) => client.send(new sdk.GetEmailIdentityCommand({ EmailIdentity }));
  expect(await identity("shop.example")).toMatchObject({ VerifiedForSendingStatus: true });
  await expect(identity("a@other.example")).rejects.toBeInstanceOf(sdk.NotFoundException);
  expect((await client.send(new sdk.ListEmailIdentitiesCommand({ PageSize: 5 }))).EmailIdentities).toMatchObject([
    { IdentityName: "shop.example" },
  ]);
  const set = { ConfigurationSetName: "waybill" };
  expect(await client.send(new sdk.GetConfigurationSetCommand(set))).toMatchObject(set);
  const { EventDestinations } = await client.send(new sdk.GetConfigurationSetEventDestinationsCommand(set));
  expect(EventDestinations[0].SnsDestination.TopicArn).toBe(account.config.webhook.topic_arns[0]);
});

test.each([1, 2])(
  "signs with version %i, and serves the certificate while SES is down",
  async (snsSignatureVersion) => {
    const { account, send } = await start("ses", { snsSignatureVersion });
    const messageId = await send();
    await account.setFaults("down");
    const envelope = JSON.parse(account.signedWebhook(account.copies[0], "complaint").body);
    const fields = ["Message", "MessageId", "Subject", "Timestamp", "TopicArn", "Type"];
    expect(envelope.SignatureVersion).toBe(String(snsSignatureVersion));
    expect(await isAuthentic(account, envelope, fields)).toBe(true);
    expect(JSON.parse(envelope.Message)).toMatchObject({
      eventType: "Complaint",
      mail: { messageId, tags: { waybill_id: ["m1"] } },
    });
  },
);

test("publishes only once its subscription is confirmed", async () => {
  const { account, intake, send, drained } = await start("ses", { snsConfirmSubscription: true });
  await send();
  await until(() => account.pendingWebhooks()).toBe(2);
  expect(intake.posts).toHaveLength(1);
  const envelope = JSON.parse(intake.posts[0].body);
  const fields = ["Message", "MessageId", "SubscribeURL", "Timestamp", "Token", "TopicArn", "Type"];
  expect(await isAuthentic(account, envelope, fields)).toBe(true);
  expect((await getFromAws(account, `${envelope.SubscribeURL}0`)).status).toBe(404);
  expect((await getFromAws(account, envelope.SubscribeURL)).status).toBe(200);
  await drained();
  expect(intake.posts).toHaveLength(3);
});
