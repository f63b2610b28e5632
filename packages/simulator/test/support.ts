import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { SESv2Client, SendEmailCommand } from "@aws-sdk/client-sesv2";
import { BirdClient } from "@messagebird/sdk";
import { ServerClient } from "postmark";
import { Resend } from "resend";
import { expect, onTestFinished } from "vitest";
import { manualClock } from "../../../tests/support/clock.ts";
import { startSimulator } from "../src/index.ts";

export const allBytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));

const clients = {
  ses: ({ config }) =>
    new SESv2Client({
      endpoint: config.base_url,
      region: config.region,
      credentials: { accessKeyId: config.access_key_id, secretAccessKey: config.secret_access_key },
      maxAttempts: 1,
    }),
  postmark: ({ url, config }) => new ServerClient(config.api_key, { useHttps: false, requestHost: new URL(url).host }),
  resend: ({ url, config }) => new Resend(config.api_key, { baseUrl: url }),
  bird: ({ url, config }) => new BirdClient({ apiKey: config.api_key, baseUrl: url, maxRetries: 0 }),
};

const from = "shop@shop.example";

/** One plain mail through each vendor's SDK, giving the provider's id. */
const senders = {
  async ses(client, { to, id }) {
    const answer = await client.send(
      new SendEmailCommand({
        FromEmailAddress: from,
        Destination: { ToAddresses: to },
        Content: { Simple: { Subject: { Data: "Hi" }, Body: { Text: { Data: "Hello" } } } },
        ConfigurationSetName: "waybill",
        EmailTags: [
          { Name: "waybill_id", Value: id },
          { Name: "waybill_attempt", Value: "2" },
        ],
      }),
    );
    return answer.MessageId;
  },
  async postmark(client, { to, id }) {
    const Metadata = { waybill_id: id, waybill_attempt: "2" };
    return (await client.sendEmail({ From: from, To: to.join(), Subject: "Hi", TextBody: "Hello", Metadata }))
      .MessageID;
  },
  async resend(client, { to, id, key }) {
    const { data, error } = await client.emails.send(
      { from, to, subject: "Hi", text: "Hello", tags: tagsOf(id) },
      { idempotencyKey: key },
    );
    if (error) throw error;
    return data.id;
  },
  async bird(client, { to, id, key }) {
    return (
      await client.email.send({ from, to, subject: "Hi", text: "Hello", tags: tagsOf(id) }, { idempotencyKey: key })
    )?.id;
  },
};

const tagsOf = (id) => [
  { name: "waybill_id", value: id },
  { name: "waybill_attempt", value: "2" },
];

/** An account on a manual clock, its vendor's client, and an endpoint that records its webhooks. */
export async function start(type, { connect = true, seed, ...options } = {}) {
  const clock = manualClock();
  const simulator = await startSimulator({ accounts: [{ name: "main", type, ...options }], clock, seed });
  const account = simulator.account("main");
  const intake = { posts: [], url: "", answer: async () => 200 };
  const server = createServer(async (request, response) => {
    const post = { path: request.url, headers: request.headers, body: await text(request) };
    intake.posts.push(post);
    response.writeHead(await intake.answer(post)).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  intake.url = `http://127.0.0.1:${server.address().port}`;
  if (connect) simulator.postWebhooksTo(intake.url);
  onTestFinished(async () => {
    await simulator.close();
    server.close();
  });
  const client = clients[type](account);
  return {
    simulator,
    account,
    client,
    clock,
    intake,
    send: (to = "ada@example.com", { id = "m1", key } = {}) => senders[type](client, { to: [to].flat(), id, key }),
    drained: () => expect.poll(() => simulator.pendingWebhooks(), { interval: 5, timeout: 20_000 }).toBe(0),
  };
}

export const until = (read) => expect.poll(read, { interval: 5, timeout: 20_000 });
