import Mailgun from "mailgun.js";
import { expect, onTestFinished, test } from "vitest";
import { startSimulator } from "../src/index.ts";

async function start() {
  const simulator = await startSimulator({ accounts: [{ name: "main", type: "mailgun" }] });
  onTestFinished(() => simulator.close());
  const account = simulator.account("main");
  const client = new Mailgun(FormData).client({ username: "api", key: account.config.api_key, url: account.url });
  return { account, client, domain: account.config.domain };
}

test("takes a MIME message from Mailgun's SDK, with tracking on unless it is switched off", async () => {
  const { account, client, domain } = await start();
  const { id } = await client.messages.create(domain, {
    to: ["ada@example.com", "bob@example.com"],
    message: Buffer.from("From: shop@shop.example\r\nTo: ada@example.com\r\nSubject: Hello\r\n\r\nHi\r\n"),
    "v:waybill_id": "m1",
    "o:tracking-clicks": "no",
  });
  expect(account.copies).toMatchObject([
    {
      waybillId: "m1",
      providerMessageId: id.slice(1, -1),
      settings: { clickTracking: false, openTracking: true },
      mail: { subject: "Hello", bcc: [{ email: "bob@example.com" }] },
    },
  ]);
});

test("the SDK reads the domain and its tracking", async () => {
  const { client, domain } = await start();
  expect(await client.domains.get(domain)).toMatchObject({ name: domain, state: "active" });
  expect(await client.domains.domainTracking.getTracking(domain)).toMatchObject({ unsubscribe: { active: false } });
});
