import { hour } from "@waybill/core";
import { getDeliverability, operationContext, perform } from "@waybill/operations/catalog";
import { storeWebhooks } from "@waybill/store";
import { afterAll, expect, test } from "vitest";
import { newEvent, secret } from "./support/messages.ts";
import { expectExactViews } from "./support/plain-sql.ts";
import { rollUpHours } from "./support/random-history.ts";
import { keys, startSystem } from "./support/system.ts";
import { visitor } from "./support/visitor.ts";

const system = await startSystem();
afterAll(system.stop);

const report = () =>
  perform(getDeliverability, operationContext(system.runtimes[0].context), { name: "test", role: "support" });
const counts = ["taken", "delivered", "blocked", "rescued", "rescued_delivered", "other_bounces", "complained"];
const line = (row) => [row.host, row.provider, ...counts.map((count) => row[count])].join(" ");

/** A further report of the first provider, in words that the simulator never says. */
function hear(id, recipient, fields) {
  const event = newEvent({ waybillId: id, waybillAttempt: 1, recipient, ...fields });
  return storeWebhooks(system.db, [{ provider: "primary", payload: "", events: [event] }], Date.now(), secret);
}

const sendUntil = async (to, status) => (await system.until(await system.send({ to }), status)).id;

await system.account("primary").setFaults("blocked");
await Promise.all([
  sendUntil(["ada@outlook.com", "ada@gmail.com"], "delivered"),
  sendUntil("bob@hotmail.com", "delivered"),
  sendUntil("complaint@gmail.com", "complained"),
  sendUntil("bounce@gmail.com", "bounced"),
  sendUntil("dee@small.example", "delivered"),
]);
// Both providers are blocked for this one.
await sendUntil("serverblock@strict.example", "bounced");
const atWork = await sendUntil("cy@own.example", "delivered");
await hear(atWork, "cy@own.example", { type: "deferred", detail: "451 4.7.500 Busy [DB1.eurprd04.prod.outlook.com]" });

test("a block counts against its provider, a rescue for the next, and a reply shows who hosts a domain", async () => {
  await expect.poll(() => system.simulator.pendingWebhooks()).toBe(0);
  await expect
    .poll(
      async () =>
        (await system.runJob("mailbox-hosts").catch(() => {})) &&
        system.rows("select domain, host from mailbox_domains where learnt_at is not null"),
    )
    .toEqual([{ domain: "own.example", host: "microsoft" }]);
  const expected = [
    "microsoft primary 3 1 2 2 2 0 0",
    "microsoft standby 2 2 0 0 0 0 0",
    "google primary 3 2 0 0 0 1 1",
    "strict.example primary 1 0 1 1 0 0 0",
    "strict.example standby 1 0 1 0 0 0 0",
    "small.example primary 1 1 0 0 0 0 0",
  ];
  const { figures } = await report();
  expect(figures.map(line)).toEqual(expected);
  const [gmail, small] =
    await system.rows(`select percentile_cont(0.5) within group (order by seconds_to_delivery) as median
    from recipient_outcomes where domain in ('gmail.com', 'small.example') group by domain order by domain`);
  expect([figures[2].p50_seconds, figures[5].p50_seconds]).toEqual([
    expect.closeTo(gmail.median),
    expect.closeTo(small.median),
  ]);
  await expectExactViews(system.db);

  await rollUpHours(system.db, Date.now() + 2 * hour);
  expect((await report()).figures).toEqual(figures);
  await expectExactViews(system.db);
});

test("replies that differ in addresses and ids are one, stay text, and follow an erasure", async () => {
  for (const [name, id] of [
    ["dora", "a1"],
    ["emil", "b2"],
    ["fay", "c3"],
  ]) {
    const to = `${name}@picky.example`;
    const detail = `552 <${to}> is <b>full</b>, id ${id}`;
    await hear(await sendUntil(to, "delivered"), to, {
      type: "bounced",
      bounceClass: "soft",
      bounceReason: "mailbox_full",
      detail,
    });
  }
  expect((await report()).replies[0]).toMatchObject({
    host: "picky.example",
    bounces: 3,
    reply: "552 <…> is <b>full</b>, id c3",
  });

  const person = visitor(system.apiUrl);
  await person.signIn(keys.support);
  const page = await person.text("/console/deliverability");
  expect(page).toContain("&lt;b&gt;full");
  expect(page).toMatch(/Microsoft.*primary.*33\.33%.*66\.67%.*S3150/s);
  expect(page).not.toContain("Set a detour");

  const erasure = await system.request("/erasures", { key: keys.admin, body: { address: "cy@own.example" } });
  expect(erasure.status).toBe(200);
  expect(await system.rows("select domain from mailbox_domains where domain = 'own.example'")).toEqual([]);
  expect((await report()).figures.map(line)).toContain(" primary 1 1 0 0 0 0 0");
});

test("an admin sets and clears a detour in the console, and a mistake comes back beside its field", async () => {
  const admin = visitor(system.apiUrl);
  await admin.signIn(keys.admin);
  const submit = async (path, fields) => admin.post(path.split("?")[0], { ...(await admin.form(path)), ...fields });

  const mistaken = await submit("/console/deliverability/set", { provider: "primary", host: "gmail" });
  expect([mistaken.status, await mistaken.text()]).toEqual([422, expect.stringContaining("Must be a domain")]);
  await submit("/console/deliverability/set", { provider: "primary", host: "gmail.com", reason: "in junk" });
  expect(await admin.text("/console/deliverability")).toMatch(/Google.*By an operator.*admin: in junk/s);
  expect(await admin.text("/console")).toMatch(/Google.*takes a detour/s);

  await submit("/console/deliverability/clear?provider=primary&host=google");
  expect(await system.rows("select * from detours")).toEqual([]);
  expect(await admin.text("/console/audit")).toMatch(/cleared a detour around.*set a detour around.*in junk/s);
});
