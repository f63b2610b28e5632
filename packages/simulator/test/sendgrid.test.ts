import { MailService } from "@sendgrid/mail";
import { expect, onTestFinished, test } from "vitest";
import { startSimulator } from "../src/index.ts";
import { allBytes } from "./support.ts";

const mail = { from: "shop@shop.example", to: "ada@example.com", subject: "Hello", text: "Hi", html: "<p>Hi</p>" };

async function start() {
  const simulator = await startSimulator({ accounts: [{ name: "main", type: "sendgrid" }] });
  onTestFinished(() => simulator.close());
  const account = simulator.account("main");
  const client = new MailService();
  client.setApiKey(account.config.api_key);
  // After the key, because setting that resets the address.
  client.client.setDefaultRequest("baseUrl", account.url);
  client.client.setDefaultRequest("proxy", false);
  return { account, client };
}

test("takes what SendGrid's SDK sends, with tracking on unless it is switched off", async () => {
  const { account, client } = await start();
  const file = { filename: "a.png", type: "image/png", disposition: "inline", content_id: "a" };
  const [response] = await client.send({
    ...mail,
    replyToList: [{ email: "help@shop.example" }],
    attachments: [{ ...file, content: allBytes.toString("base64") }],
    customArgs: { waybill_id: "m1" },
    trackingSettings: { clickTracking: { enable: false, enableText: false } },
  });
  expect(account.copies).toMatchObject([
    {
      waybillId: "m1",
      providerMessageId: response.headers["x-message-id"],
      settings: { clickTracking: false, openTracking: true },
      mail: { text: "Hi", reply_to: [{ email: "help@shop.example" }], attachments: [{ content: allBytes }] },
    },
  ]);
});

test("the SDK reads its errors", async () => {
  const { account, client } = await start();
  await account.setFaults("quota");
  await expect(client.send(mail)).rejects.toMatchObject({
    code: 401,
    response: { body: { errors: [{ message: "Maximum credits exceeded" }] } },
  });
});
