import { expect, onTestFinished, test } from "vitest";
import { onServer, testStore } from "./support/database.ts";
import { startProxy } from "./support/proxy.ts";
import { keys, sampleMail, startSystem } from "./support/system.ts";

test.runIf(onServer)("with PostgreSQL away no batch reads as refused, and each can be repeated", async () => {
  const store = await testStore();
  onTestFinished(store.cleanup);
  const proxy = await startProxy(store.settings.databaseUrl);
  onTestFinished(proxy.close);
  const system = await startSystem({ config: { database_url: proxy.url } });
  onTestFinished(system.stop);

  const { from, to, subject, text } = sampleMail;
  const requests = {
    "/send/batch": { body: { messages: [{ ...sampleMail, idempotency_key: "native" }] } },
    "/emails/batch": { body: [sampleMail, sampleMail], headers: { "idempotency-key": "resend" } },
    "/email/batch": {
      body: [{ From: from, To: to, Subject: subject, TextBody: text }],
      headers: { "idempotency-key": "postmark", "x-postmark-server-token": keys.shop },
    },
  };
  const postAll = () =>
    Promise.all(Object.entries(requests).map(async ([path, options]) => (await system.request(path, options)).status));

  await proxy.refuse();
  expect(await postAll()).toEqual([503, 500, 500]);
  await proxy.restore();
  await expect.poll(postAll, { timeout: 30_000 }).toEqual([202, 200, 200]);
  await postAll();
  expect(await system.rows("select count(*) from outbound_messages")).toEqual([{ count: 4 }]);
});
