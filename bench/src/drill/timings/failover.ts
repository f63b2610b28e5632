import type { Fault } from "@waybill/simulator";
import { type Accepted, generate, percentile, type Rig } from "../../rig/index.ts";
import { atMost, mailFor, primary, type Scenario, spreadOf, standby, waitsOf } from "./scenario.ts";

const perSecond = 50;
const healthySeconds = 3;
const faultySeconds = 15;

/** Sends steadily while the primary falls ill, and gives the mail that was posted from then on. */
async function sendThrough(rig: Rig, fault: Fault): Promise<{ faultAt: number; mail: Accepted[] }> {
  const firstFaulty = healthySeconds * perSecond;
  let faultAt = 0;
  const total = firstFaulty + faultySeconds * perSecond;
  const mail = await generate({ total, perSecond: () => perSecond }, async (number) => {
    if (number === firstFaulty) {
      faultAt = Date.now();
      await rig.simulator.account(primary.name).setFaults(fault);
    }
    return rig.client.send(mailFor(number));
  });
  return { faultAt, mail: mail.slice(firstFaulty) };
}

export const refusing: Scenario = {
  accounts: [primary, standby],
  async measure(rig) {
    const waits = await waitsOf(rig, (await sendThrough(rig, "down")).mail);
    const what = "Primary refuses connections: from the 202 to the standby";
    return [{ what, measured: spreadOf(waits), target: atMost(percentile(waits, 1), 250) }];
  },
};

export const hanging: Scenario = {
  accounts: [primary, standby],
  async measure(rig) {
    const { faultAt, mail } = await sendThrough(rig, "hang");
    const rows = await rig.postgres.rows("select message_id from send_attempts where provider = $1", [primary.name]);
    const tried = new Set(rows.map((row) => row.message_id));
    const caught = mail.filter(({ id }) => tried.has(id));
    const lastCaughtAt = Math.max(...caught.map(({ acceptedAt }) => acceptedAt));
    const spared = mail.filter(({ acceptedAt }) => acceptedAt > lastCaughtAt);
    return [
      {
        what: "Primary hangs at 50/s: mail goes straight to the standby after",
        measured: `${lastCaughtAt - faultAt} ms, with ${caught.length} messages caught in the hang`,
        target: atMost(lastCaughtAt - faultAt, 2000),
      },
      { what: "That later mail: from the 202 to the standby", measured: spreadOf(await waitsOf(rig, spared)) },
    ];
  },
};
