import { comparison } from "../compare.ts";
import { type Figure, whole } from "../figures.ts";
import { loadLog } from "../history.ts";
import { measure, type Rate } from "../measure.ts";
import type { Stage } from "../stage.ts";
import { carrying } from "./carry.ts";

/** Sending while a month of bodies and payloads goes, as after an operator shortens their retention. */
export async function* purge(stage: Stage): AsyncIterable<Figure> {
  await loadLog(stage, stage.messages * 10, 29);
  async function sending(settings: object): Promise<Rate> {
    const sender = await stage.serve(["send"], settings);
    const [rate] = await measure({ ...stage.plan, count: stage.messages / 5 }, carrying(stage, [sender]));
    await sender.daemon.stop();
    return rate;
  }
  const isOld = "< now() - interval '2 days'";
  const oldRows = async (): Promise<number> =>
    (await stage.postgres.count(`message_bodies join outbound_messages on id = message_id where created_at ${isOld}`)) +
    (await stage.postgres.count(`webhook_payloads where received_at ${isOld}`));

  const baseline = await sending({});
  const [before, startedAt] = [await oldRows(), performance.now()];
  const rate = await sending({ retention: { bodies: "1d", payloads: "1d" } });
  const [seconds, left] = [(performance.now() - startedAt) / 1000, await oldRows()];
  if (left === 0) throw new Error("The purge ended before the sending did. Give more --messages or fewer --runs");
  if (left >= before) throw new Error("Nothing was purged");
  yield comparison("End to end through SES during a purge", rate, "no purge", baseline);
  yield { path: "Rows purged meanwhile", result: `${whole((before - left) / seconds)}/s` };
}
