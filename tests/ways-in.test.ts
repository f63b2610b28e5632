import { simulatedTypes } from "@waybill/simulator";
import { createTransport } from "nodemailer";
import { ServerClient } from "postmark";
import { Resend } from "resend";
import { afterAll, describe, expect, test } from "vitest";
import { keys, startSystem } from "./support/system.ts";

// Each provider carries one sender domain, so the From address chooses the way out.
const system = await startSystem({
  accounts: simulatedTypes.map((type) => ({ name: type, type })),
  provider: Object.fromEntries(simulatedTypes.map((type) => [type, { senders: [`${type}.example`] }])),
  config: { smtp: { listen: "127.0.0.1:0" } },
});
afterAll(() => system.stop());

const everyByte = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));

const richMail = (type) => ({
  from: { name: "Bäckerei Süß, Köln", email: `hello@${type}.example` },
  to: [
    { name: "Müller, Jürgen", email: "juergen@customer.example" },
    { name: "山田, 太郎", email: "taro@customer.example" },
  ],
  cc: [{ name: "Ødegård, Åse", email: "ase@customer.example" }],
  bcc: [{ name: "Núñez, José", email: "hidden@customer.example" }],
  reply_to: [{ name: "Service, Büro", email: "help@shop.example" }],
  subject: "Bestellung № 7, Grüße 😀",
  text: "Grüße 😀\n.\nFrom here = there",
  html: '<p>Grüße 😀 <img src="cid:logo"></p>',
  headers: { "X-Order": "1042; rush=yes" },
  attachments: [
    { filename: "Daten, März.pdf", content: Buffer.alloc(20_001, everyByte), content_type: "application/pdf" },
    { filename: "logo.png", content: Buffer.from(everyByte).reverse(), content_type: "image/png", content_id: "logo" },
  ],
});

const written = ({ name, email }) => `"${name}" <${email}>`;

const native = (mail) => ({
  ...mail,
  attachments: mail.attachments.map((file) => ({ ...file, content: file.content.toString("base64") })),
});

/** The fields as the `resend` package and nodemailer both name them. */
const withWrittenAddresses = ({ from, to, cc, bcc, reply_to, attachments, ...content }) => ({
  ...content,
  from: written(from),
  to: to.map(written),
  cc: cc.map(written),
  bcc: bcc.map(written),
  replyTo: reply_to.map(written),
});

const filesWith = (idField, { attachments }) =>
  attachments.map(({ content_type, content_id, ...file }) => ({
    ...file,
    contentType: content_type,
    [idField]: content_id,
  }));

/** Each sends the mail, and gives its id. */
const waysIn = {
  "POST /send": (mail) => system.send(native(mail)),

  async "POST /send/batch"(mail) {
    const response = await system.request("/send/batch", { body: { messages: [native(mail)] } });
    expect(response.status).toBe(202);
    return (await response.json()).results[0].id;
  },

  async "the resend package"(mail) {
    const resend = new Resend(keys.shop, { baseUrl: system.apiUrl });
    const { data, error } = await resend.emails.send({
      ...withWrittenAddresses(mail),
      attachments: filesWith("contentId", mail),
    });
    expect(error).toBeNull();
    return data.id;
  },

  async "the postmark package"(mail) {
    const postmark = new ServerClient(keys.shop, { useHttps: false, requestHost: new URL(system.apiUrl).host });
    const listed = (mailboxes) => mailboxes.map(written).join(", ");
    const answer = await postmark.sendEmail({
      From: written(mail.from),
      To: listed(mail.to),
      Cc: listed(mail.cc),
      Bcc: listed(mail.bcc),
      ReplyTo: listed(mail.reply_to),
      Subject: mail.subject,
      TextBody: mail.text,
      HtmlBody: mail.html,
      Headers: Object.entries(mail.headers).map(([Name, Value]) => ({ Name, Value })),
      Attachments: mail.attachments.map(({ filename, content, content_type, content_id }) => ({
        Name: filename,
        Content: content.toString("base64"),
        ContentType: content_type,
        ContentID: content_id ? `cid:${content_id}` : null,
      })),
    });
    return answer.MessageID;
  },

  async SMTP(mail) {
    const { hostname: host, port } = new URL(system.runtimes.find(({ urls }) => urls.smtp).urls.smtp);
    const transport = createTransport({ host, port: Number(port), auth: { user: "shop", pass: keys.shop } });
    const { response } = await transport.sendMail({
      ...withWrittenAddresses(mail),
      attachments: filesWith("cid", mail),
    });
    return /[\da-f-]{36}/.exec(response)[0];
  },
};

/** What a reader sees: neither MIME's line endings nor the order of its parts. */
const asRead = ({ from, to, cc, reply_to, subject, text, html, attachments }) => ({
  from,
  to,
  cc,
  reply_to,
  subject,
  html,
  text: text.replaceAll("\r\n", "\n"),
  files: Object.fromEntries(
    attachments.map((file) => [file.filename, { ...file, content: file.content.toString("base64") }]),
  ),
});

async function arrival(id, type) {
  await system.until(id, ["sent", "delivered"]);
  const copies = system.account(type).copies.filter(({ waybillId }) => waybillId === id);
  expect(copies).toHaveLength(1);
  return copies[0];
}

describe.each(Object.keys(waysIn))("a rich mail that comes in by %s", (way) => {
  test.each(simulatedTypes)("arrives the same through %s", async (type) => {
    const sent = richMail(type);
    const { mail, recipients } = await arrival(await waysIn[way](sent), type);

    expect(asRead(mail)).toEqual(asRead(sent));
    expect(new Headers(mail.headers).get("X-Order")).toBe(sent.headers["X-Order"]);
    expect(recipients.toSorted()).toEqual([...sent.to, ...sent.cc, ...sent.bcc].map(({ email }) => email).sort());
    expect(JSON.stringify(mail.headers)).not.toContain("hidden");
  });
});

test("a 3 MB file arrives when it comes as a list of bytes, as from Resend's Go client", async () => {
  const file = Buffer.alloc(3_000_000, everyByte);
  const body = {
    ...withWrittenAddresses(richMail("ses")),
    replyTo: undefined,
    attachments: [{ filename: "big.pdf", content: [...file] }],
  };
  const response = await system.request("/emails", { body });
  expect(response.status).toBe(200);
  const { mail } = await arrival((await response.json()).id, "ses");
  expect(mail.attachments[0].content.equals(file)).toBe(true);
});
