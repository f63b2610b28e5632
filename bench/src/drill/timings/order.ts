import { generate } from "../../rig/index.ts";
import { arrivalsOf, mailFor, primary, type Scenario, spreadOf, waitsOf } from "./scenario.ts";

const rateLimit = 14;
const backlog = 50_000;

export const sharedRate: Scenario = {
  accounts: [{ ...primary, settings: { rate_limit: rateLimit } }],
  async measure(rig) {
    const startedAt = Date.now();
    await arrivalsOf(rig, await generate({ total: 20 * rateLimit }, (number) => rig.client.send(mailFor(number))));
    const { times } = rig.simulator.account(primary.name).requests;
    // From when the mail was offered. The first call is late by its connection, which would shorten the span.
    const spanMs = Math.max(...times) - startedAt;
    const perSecond = ((times.length - 1) * 1000) / spanMs;
    const busiest = Math.max(...times.map((from) => times.filter((time) => time >= from && time < from + 1000).length));
    return [
      {
        what: `Two processes, rate_limit ${rateLimit}: the provider sees`,
        measured: `${perSecond.toFixed(2)} a second over ${Math.round(spanMs / 1000)} s; ${busiest} in the busiest second`,
        target: { text: `${rateLimit} on average`, met: perSecond <= rateLimit },
      },
    ];
  },
};

export const overtaking: Scenario = {
  accounts: [{ ...primary, settings: { rate_limit: rateLimit } }],
  async measure(rig) {
    await generate({ total: backlog + 3000 }, (number) => rig.client.send(mailFor(number, { priority: "low" })));
    const urgent = await generate({ total: 30, perSecond: () => 3 }, (number) =>
      rig.client.send(mailFor(number, { priority: "high" })),
    );
    const waits = await waitsOf(rig, urgent);
    const queued = await rig.postgres.count("outbox where stage = 'queued'");
    return [
      {
        what: `High priority behind ${queued} queued, at ${rateLimit}/s: from the 202 to the provider`,
        measured: spreadOf(waits),
        target: { text: `overtakes ${backlog}`, met: queued >= backlog },
      },
    ];
  },
};
