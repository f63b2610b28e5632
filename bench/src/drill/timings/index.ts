import { withRig } from "../../rig/index.ts";
import { hanging, refusing } from "./failover.ts";
import { overtaking, sharedRate } from "./order.ts";
import { backlogCrashes, postgresAway, strandedCalls } from "./recovery.ts";

const scenarios = [refusing, hanging, backlogCrashes, strandedCalls, sharedRate, overtaking, postgresAway];

/** Measures each scenario on a fresh deployment with default failover settings. Answers whether every target was met. */
export async function runTimings(command: string): Promise<boolean> {
  let allMet = true;
  for (const { accounts, measure } of scenarios) {
    for (const { what, measured, target } of await withRig({ command, accounts }, measure)) {
      const verdict = target ? ` [target ${target.text}: ${target.met ? "met" : "MISSED"}]` : "";
      console.log(`${what}\n    ${measured}${verdict}`);
      if (target && !target.met) allMet = false;
    }
  }
  return allMet;
}
