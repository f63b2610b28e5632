import { setTimeout as sleep } from "node:timers/promises";
import type { Account, Copy } from "@waybill/simulator";
import { type Answer, generate, insistOn, percentile, type Rig } from "../../rig/index.ts";
import { arrivalsOf, atMost, mailFor, primary, type Scenario, spreadOf, standby, type Timing } from "./scenario.ts";

const recoveryMs = 30_000;
const defaultSettleWindowMs = 30_000;

/** Slow enough for a backlog to last. */
const limitedPrimary = { ...primary, settings: { rate_limit: 200 } };

async function buildBacklog(rig: Rig): Promise<Account> {
  await generate({ total: 6000 }, (number) => rig.client.send(mailFor(number)));
  if ((await rig.postgres.count("outbox where stage = 'queued'")) < 2000) throw new Error("No backlog built up");
  return rig.simulator.account(primary.name);
}

/** The longest time without a copy, in the seconds after `act`. */
async function longestPause(what: string, account: Account, act: () => Promise<void>): Promise<Timing> {
  const from = Date.now();
  await act();
  await sleep(3000);
  await insistOn("mail to move again", () => (account.copies.at(-1)?.takenAt ?? 0) > from + 3000);
  const times = [from, ...account.copies.map(({ takenAt }) => takenAt).filter((time) => time >= from)];
  const pauseMs = Math.max(...times.slice(1).map((time, index) => time - (times[index] as number)));
  return {
    what: `${what}: longest pause in the backlog`,
    measured: `${pauseMs} ms`,
    target: atMost(pauseMs, recoveryMs),
  };
}

export const backlogCrashes: Scenario = {
  accounts: [limitedPrimary, standby],
  async measure(rig) {
    const account = await buildBacklog(rig);
    return [
      await longestPause("FLUSHALL", account, () => rig.redis.flushAll()),
      await longestPause("kill -9 of one of two senders", account, async () => rig.senders[0]?.daemon.stop()),
    ];
  },
};

/** The worst case: the calls in flight never arrived, so no evidence can come and the whole window must pass. */
export const strandedCalls: Scenario = {
  accounts: [limitedPrimary, standby],
  async measure(rig) {
    const account = await buildBacklog(rig);
    await account.setFaults("hang");
    await sleep(300);
    const killedAt = Date.now();
    await Promise.all(rig.senders.map(({ daemon }) => daemon.stop()));
    await account.setFaults();
    const stranded = await rig.postgres.rows<{ id: string }>(
      "select message_id as id from send_attempts where outcome is null",
    );
    const before = account.copyCount;
    await rig.senders[0]?.daemon.start();

    const strandedMs = percentile(await arrivalsOf(rig, stranded), 1) - killedAt;
    const queuedMs = (account.copies[before] as Copy).takenAt - killedAt;
    return [
      {
        what: "kill -9 of both senders, one restarted: queued mail moves after",
        measured: `${queuedMs} ms`,
        target: atMost(queuedMs, recoveryMs),
      },
      {
        what: "The last of the calls that were in flight and never arrived is resent after",
        measured: `${strandedMs} ms (n = ${stranded.length})`,
        target: atMost(strandedMs, recoveryMs + defaultSettleWindowMs),
      },
    ];
  },
};

async function timeRefusals(port: string, call: (number: number) => Promise<Answer>): Promise<Timing> {
  const times = await generate({ total: 100, perSecond: () => 50 }, async (number) => {
    const startedAt = Date.now();
    const { status } = await call(number);
    if (status !== 503) throw new Error(`${port} answered ${status} with PostgreSQL away`);
    return Date.now() - startedAt;
  });
  return { what: `PostgreSQL is down: 503 from ${port}`, measured: spreadOf(times) };
}

export const postgresAway: Scenario = {
  accounts: [standby],
  async measure(rig) {
    const { client, intake, postgres, simulator } = rig;
    await arrivalsOf(rig, [await client.send(mailFor(0))]);
    const account = simulator.account(standby.name);
    const { headers, body } = account.signedWebhook(account.copies[0] as Copy, "open");
    await postgres.daemon.stop();
    return Promise.all([
      timeRefusals("/send", (number) => client.sendOnce(mailFor(number))),
      timeRefusals("intake", () => client.post(intake.intakeUrl, `/webhooks/${account.name}`, headers, body)),
    ]);
  },
};
