import { expectRows } from "../check.ts";
import { secondStage } from "../compare.ts";
import { type Figure, rateFigure } from "../figures.ts";
import { measure } from "../measure.ts";
import { reportingInBatches, sendgridProvider } from "../sendgrid.ts";
import type { Stage } from "../stage.ts";
import { reporting } from "./intake.ts";

/** The webhooks that the main group leaves out. Rates are in events. */
export async function* reports(stage: Stage): AsyncIterable<Figure> {
  const settings = { providers: [sendgridProvider(stage)] };
  const [sender, receiver] = [await stage.serve(["send"], settings), await stage.serve(["intake"], settings)];
  for (const batchSize of [1, 1000]) {
    const plan = { ...stage.plan, count: stage.messages / (batchSize === 1 ? 10 : 5) };
    const [rate] = await measure(plan, reportingInBatches(stage, sender, receiver, batchSize));
    yield rateFigure(`SendGrid's events stored and linked, ${batchSize} to a post`, rate);
  }

  const second = await secondStage(stage);
  const [rate] = await measure({ ...second.plan, count: stage.messages / 20 }, await reporting(second, "mailgun"));
  await expectRows(second, "outbound_messages where status <> 'delivered'", 0);
  yield rateFigure("Mailgun's events stored and linked", rate);
}
