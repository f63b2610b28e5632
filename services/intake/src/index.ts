import { day, hour, minute, second, startDuty } from "@waybill/core";
import { holdSecret, linkStrays, purgeTokens } from "@waybill/store";
import type { Hono } from "hono";
import { createIntakeApp } from "./app.ts";
import type { IntakeContext } from "./context.ts";
import { Tally } from "./tally.ts";

export type { IntakeContext } from "./context.ts";

export async function startIntake(context: IntakeContext): Promise<{ app: Hono; stop(): Promise<void> }> {
  const { db, clock } = context;
  const sweep = (reachMs: number) => (): Promise<void> =>
    linkStrays(db, { receivedSince: clock.now() - reachMs }, clock.now());

  const holding = await holdSecret(context);
  const tally = new Tally(context);
  const duties = [
    holding,
    tally,
    // An untagged event and the record of its send can commit at once, each blind to the other.
    startDuty("link recent events", 2 * second, context, sweep(minute)),
    // The same, where a crash or an outage kept the sweep above from running in time.
    startDuty("link older events", hour, context, sweep(30 * day)),
    startDuty("purge webhook tokens", 10 * minute, context, () => purgeTokens(db, clock.now())),
  ];
  return {
    app: createIntakeApp(context, tally),
    async stop() {
      await Promise.all(duties.map((duty) => duty.stop()));
    },
  };
}
