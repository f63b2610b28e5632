import { describe, expect, test } from "vitest";
import { startSimulator } from "../src/index.ts";
import { start, until } from "./support.ts";

const typesFor = (account, recipient) =>
  account.acknowledgedEvents
    .filter((event) => event.recipient === recipient && event.type !== "sent")
    .map((event) => event.type)
    .sort();

const schedules = {
  ses: { seconds: [20, 20, 20], retries401: false },
  postmark: { seconds: [60, 300, 600, 600, 600, 900], retries401: false },
  resend: { seconds: [5, 300, 1800, 7200, 18000, 36000, 36000], retries401: true },
  bird: { seconds: [5, 300, 1800, 7200, 18000, 36000, 36000], retries401: true },
};

/** Takes a copy and posts nothing about it. */
async function quietCopy({ account, send }) {
  await account.setFaults("no-webhooks");
  await send();
  await account.setFaults();
  return account.copies.at(-1);
}

describe.each(Object.keys(schedules))("%s", (type) => {
  test("each recipient chooses its result, and the webhooks wait for an address", async () => {
    const { simulator, account, intake, send, drained } = await start(type, { connect: false });
    const results = {
      "bounce-17@example.com": ["bounce"],
      "Bounce+x@example.com": ["bounce"],
      "bouncer@example.com": ["delivered"],
      "softbounce@example.com": ["softbounce"],
      "block@example.com": ["block"],
      "defer@example.com": ["deferred"],
      "complaint@example.com": ["complaint", "delivered"],
      "click@example.com": ["click", "delivered", "open"],
      "suppressed@example.com": type === "postmark" ? [] : ["suppressed"],
    };
    await send(Object.keys(results));
    expect(simulator.pendingWebhooks()).toBeGreaterThan(0);
    simulator.postWebhooksTo(intake.url);
    await drained();
    expect(Object.fromEntries(Object.keys(results).map((email) => [email, typesFor(account, email)]))).toEqual(results);
    expect(new Set(intake.posts.map((post) => post.path))).toEqual(new Set(["/webhooks/main"]));
  });

  test("retries on its schedule, then gives up", async () => {
    const system = await start(type);
    const { account, intake, clock, drained } = system;
    const copy = await quietCopy(system);
    const waits = [];
    const at = clock.at;
    clock.at = (time, callback) => {
      waits.push((time - clock.now()) / 1000);
      return at(clock.now(), callback);
    };
    intake.answer = async () => 503;
    account.emit(copy, "bounce");
    await drained();
    expect(waits).toEqual(schedules[type].seconds);
    expect(new Set(intake.posts.map((post) => post.body)).size).toBe(1);
    expect(account.abandonedEvents).toMatchObject([{ type: "bounce" }]);
    expect(account.acknowledgedEvents).toEqual([]);
  });

  test("treats a 401 by its own rule", async () => {
    const system = await start(type, { webhookRetryScale: 0 });
    const copy = await quietCopy(system);
    system.intake.answer = async () => (system.intake.posts.length === 1 ? 401 : 200);
    system.account.emit(copy, "open");
    await system.drained();
    expect(system.account.acknowledgedEvents).toHaveLength(schedules[type].retries401 ? 1 : 0);
  });

  test("early webhooks are answered before the send is", async () => {
    const { account, send } = await start(type);
    await account.setFaults("early-webhooks");
    await send();
    expect(typesFor(account, "ada@example.com")).toEqual(["delivered"]);
  });

  test("doubled webhooks are posted twice and counted once", async () => {
    const { account, intake, send, drained } = await start(type);
    await account.setFaults("double-webhooks");
    await send();
    await drained();
    expect(intake.posts).toHaveLength(2 * account.acknowledgedEvents.length);
    expect(typesFor(account, "ada@example.com")).toEqual(["delivered"]);
  });

  test("silent mail is never delivered, and unsent mail is reported where the provider can", async () => {
    const { account, send, drained } = await start(type);
    await account.setFaults("silent");
    await send("a@example.com");
    await account.setFaults("unsent");
    await send("b@example.com");
    await drained();
    const reports = type === "resend" || type === "bird";
    expect(account.copies).toMatchObject([
      { silent: true, left: true },
      { silent: false, left: !reports },
    ]);
    expect(typesFor(account, "a@example.com")).toEqual([]);
    expect(typesFor(account, "b@example.com")).toEqual([reports ? "unsent" : "delivered"]);
  });
});

test("shuffled webhooks come in an order that the seed repeats", async () => {
  const order = async (...faults) => {
    const { account, send, drained } = await start("bird", { seed: 7, webhookConcurrency: 1 });
    await account.setFaults(...faults);
    await send(["click-1@example.com", "click-2@example.com"]);
    await drained();
    return account.acknowledgedEvents.map((event) => `${event.copy.providerMessageId} ${event.type}`);
  };
  const [plain, shuffled] = [await order(), await order("shuffle-webhooks")];
  expect(shuffled).not.toEqual(plain);
  expect(shuffled.toSorted()).toEqual(plain.toSorted());
  expect(await order("shuffle-webhooks")).toEqual(shuffled);
});

test("no more webhooks are in flight than allowed", async () => {
  const { intake, send, drained } = await start("postmark", { webhookConcurrency: 2 });
  const open = [];
  intake.answer = () => new Promise((resolve) => open.push(resolve));
  await send(["a@example.com", "b@example.com"]);
  await until(() => open.length).toBe(2);
  await send("c@example.com");
  await send("d@example.com");
  expect(open).toHaveLength(2);
  intake.answer = async () => 200;
  for (const resolve of open) resolve(200);
  await drained();
  expect(intake.posts).toHaveLength(4);
});

test("an account forgets its oldest copies and goes on counting", async () => {
  const { account, client, send, drained } = await start("bird", { historyLimit: 3, keepMail: false });
  for (const id of ["a", "b", "c", "d", "e"]) await send("ada@example.com", { id });
  await drained();
  expect(account.copies.map((copy) => [copy.waybillId, copy.mail])).toEqual([
    ["c", undefined],
    ["d", undefined],
    ["e", undefined],
  ]);
  expect([account.copyCount, account.requests.count, account.acknowledgedEvents.length]).toEqual([5, 5, 3]);
  expect((await client.email.list({ tag: ["waybill_id:a"] })).data).toEqual([]);
});

test("a wrong type, name or fault is an error that lists the right ones", async () => {
  await expect(startSimulator({ accounts: [{ name: "a", type: "pigeon" }] })).rejects.toThrow(/ses, postmark/);
  const { simulator, account } = await start("resend");
  expect(() => simulator.account("other")).toThrow(/Use: main/);
  await expect(account.setFaults("broken")).rejects.toThrow(/down, bad-key/);
});
