import { insistOn } from "../../rig/index.ts";
import { comparison } from "../compare.ts";
import { type Figure, whole } from "../figures.ts";
import { loadLog } from "../history.ts";
import { measure, type Rate } from "../measure.ts";
import type { Served, Stage } from "../stage.ts";
import { carrying } from "./carry.ts";

/** Sending while a month of bodies and payloads goes, as after an operator shortens their retention. */
export async function* purge(stage: Stage): AsyncIterable<Figure> {
  const { postgres } = stage;
  await loadLog(stage, stage.messages * 10, 29);
  // Rolling up the loaded month would compete with both runs.
  await postgres.rows("delete from changed_hours");
  async function sending(sender: Served): Promise<Rate> {
    const [rate] = await measure({ ...stage.plan, count: stage.messages / 5 }, carrying(stage, [sender]));
    await sender.daemon.stop();
    return rate;
  }
  const isOld = "< now() - interval '2 days'";
  const oldRows = async (): Promise<number> =>
    (await postgres.count(`message_bodies join outbound_messages on id = message_id where created_at ${isOld}`)) +
    (await postgres.count(`webhook_payloads where received_at ${isOld}`));

  const baseline = await sending(await stage.serve(["send"]));
  const purging = await stage.serve(["send"], { retention: { bodies: "1d", payloads: "1d" } });
  // The schedule outlives a process, so the next run can be a minute away.
  const isRunning = "jobs where name = 'retention' and held_until > now()";
  await insistOn("the purge to start", async () => (await postgres.count(isRunning)) > 0);
  const [before, startedAt] = [await oldRows(), performance.now()];
  const rate = await sending(purging);
  const [seconds, left] = [(performance.now() - startedAt) / 1000, await oldRows()];
  if (left === 0) throw new Error("The purge ended before the sending did. Give more --messages or fewer --runs");
  if (left >= before) throw new Error("Nothing was purged");
  yield comparison("End to end through SES during a purge", rate, "no purge", baseline);
  yield { path: "Rows purged meanwhile", result: `${whole((before - left) / seconds)}/s` };
}
