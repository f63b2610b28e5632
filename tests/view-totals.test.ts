import { day, second } from "@waybill/core";
import { expect, test } from "vitest";
import { accountsOf, startTimeline } from "./support/timeline.ts";

const words = ["ada", "bounce", "complaint", "defer", "softbounce", "click", "block"];
const nothing = { sent: 0, delivered: 0, bounced: 0, complained: 0, pending: 0 };

/** The totals by day, provider, app and domain, from what the providers took and reported. It reads no table. */
function countAtProviders(accounts, submitted) {
  const totals = {};
  const copies = accounts.flatMap(({ name, copies }) => copies.map((copy) => ({ ...copy, provider: name })));
  const events = accounts.flatMap(({ acknowledgedEvents }) => acknowledgedEvents);
  for (const [id, { app, date }] of submitted) {
    const last = copies.filter((copy) => copy.waybillId === id).sort((a, b) => b.attempt - a.attempt)[0];
    for (const address of last.recipients) {
      const own = events.filter(({ copy, recipient }) => copy.waybillId === id && recipient === address);
      const saw = (...types) => own.some(({ type }) => types.includes(type));
      const key = [date, last.provider, app, address.split("@")[1]].join(" ");
      totals[key] ??= { ...nothing };
      const total = totals[key];
      total.sent++;
      if (saw("complaint")) total.complained++;
      if (saw("complaint") || (saw("delivered") && !saw("bounce", "block"))) total.delivered++;
      else if (saw("bounce", "block", "softbounce")) total.bounced++;
      else total.pending++;
    }
  }
  return totals;
}

test("the views agree with the providers after failovers, duplicates and late bounces", async () => {
  const system = await startTimeline({ accounts: accountsOf("ses", "postmark") });
  const { accounts } = system.simulator;
  const [primary, standby] = accounts;
  const submitted = new Map();
  let serial = 0;
  const nextAddress = () => `${words[++serial % words.length]}${serial}@${serial % 3 ? "one" : "two"}.example`;

  async function send(count) {
    for (let i = 0; i < count; i++) {
      const app = i % 4 ? "shop" : "blog";
      const id = await system.send({ to: nextAddress(), cc: i % 3 ? [] : [nextAddress()] }, { key: system.keys[app] });
      submitted.set(id, { app, date: new Date(system.clock.now()).toISOString().slice(0, 10) });
    }
    await system.drain({ stepMs: 2 * second });
    await system.runUntil(() => expect(system.simulator.pendingWebhooks()).toBe(0));
  }

  await standby.setFaults("double-webhooks", "shuffle-webhooks");
  await send(20);
  await primary.setFaults("drop", "no-evidence");
  await send(2);
  await primary.setFaults("down");
  await send(20);
  await primary.setFaults();
  system.clock.advance(35 * day);
  await send(10);

  const doubled = primary.copies.filter(({ waybillId }) => system.copiesOf(waybillId).length > 1);
  expect(doubled.length).toBeGreaterThan(0);
  for (const copy of doubled) primary.emit(copy, "delivered");
  for (const account of accounts) {
    const early = account.copies.filter(({ recipients }) => recipients[0].startsWith("ada")).slice(0, 2);
    expect(early).toHaveLength(2);
    for (const copy of early) account.emit(copy, "bounce");
  }
  await system.runUntil(() => expect(system.simulator.pendingWebhooks()).toBe(0));

  const expected = countAtProviders(accounts, submitted);
  const measures = Object.keys(nothing);
  const byDomain = await system.rows(
    `select concat_ws(' ', day, provider, app, domain) as key, ${measures} from daily_domain_rates`,
  );
  expect(Object.fromEntries(byDomain.map(({ key, ...counts }) => [key, counts]))).toEqual(expected);

  const sum = (measure) => Object.values(expected).reduce((total, counts) => total + counts[measure], 0);
  const overall = Object.fromEntries(measures.map((measure) => [measure, sum(measure)]));
  expect(Object.values(overall)).not.toContain(0);
  const sums = measures.map((measure) => `sum(${measure})::int as ${measure}`);
  expect(await system.rows(`select ${sums} from daily_rates`)).toEqual([overall]);
  expect(await system.count("recipient_outcomes")).toBe(serial);
  expect(await system.count("recipient_outcomes where delivered_at is not null")).toBe(overall.delivered);
  expect(await system.rows("select sum(delivered)::int from daily_delivery_times")).toEqual([
    { sum: overall.delivered },
  ]);
  expect(await system.count("pending_recipients")).toBe(overall.pending);
  expect(await system.count("unlinked_events")).toBe(0);

  const moved = await system.rows("select message_id from failovers where to_provider = 'standby' order by 1");
  const secondTries = standby.copies.filter(({ attempt }) => attempt > 1).map(({ waybillId }) => waybillId);
  expect(moved.map(({ message_id }) => message_id)).toEqual(secondTries.sort());
});
