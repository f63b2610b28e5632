import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { insistOn } from "../../rig/index.ts";
import { loopback } from "../../rig/ports.ts";
import { expectCount, expectRows } from "../check.ts";
import { comparison, on, secondStage } from "../compare.ts";
import { type Figure, rateFigure } from "../figures.ts";
import { sends } from "../mail.ts";
import { measure, type Subject } from "../measure.ts";
import { signIn } from "../operator.ts";
import { reportingInBatches, sendgridProvider } from "../sendgrid.ts";
import type { Served, Stage } from "../stage.ts";
import { carrying } from "./carry.ts";

async function startConsumer(stage: Stage): Promise<{ url: string; heard: Set<unknown> }> {
  const heard = new Set();
  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    heard.add(request.headers["webhook-id"]);
    request.resume().on("end", () => response.writeHead(204).end());
  });
  await once(server.listen(0, loopback), "listening");
  stage.onClose(async () => server.close().closeAllConnections());
  return { url: `http://${loopback}:${(server.address() as AddressInfo).port}/`, heard };
}

async function serveBoth(stage: Stage): Promise<[Served, Served]> {
  const outgoing_webhooks = { allowed_networks: [`${loopback}/32`] };
  const settings = { providers: [sendgridProvider(stage)], outgoing_webhooks };
  return [await stage.serve(["send"], settings), await stage.serve(["intake"], settings)];
}

/** Outgoing webhooks: how fast they go, and what one endpoint costs the work that causes them. */
export async function* notices(stage: Stage): AsyncIterable<Figure> {
  const plain = await secondStage(stage);
  const [plainSender, plainReceiver] = await serveBoth(plain);
  const [sender, receiver] = await serveBoth(stage);
  const { url, heard } = await startConsumer(stage);
  const operator = await signIn(sender.apiUrl);
  const { id } = await operator.post("/endpoints", { url, types: ["email.sent", "email.delivered"] });
  const plan = { ...stage.plan, count: stage.messages / 10 };

  const told = (total: number): Promise<void> => insistOn("every notice", () => heard.size >= total, 600_000, 2);
  async function carriedAndTold(total: number): Promise<void> {
    await stage.carried(total);
    await told(total);
  }
  const [without, rate] = await measure(
    plan,
    on(plain, carrying(plain, [plainSender])),
    carrying(stage, [sender], carriedAndTold),
  );
  yield comparison("End to end through SendGrid, with a notice posted for each", rate, "no endpoint", without);

  const draining: Subject = {
    pids: [sender.pid],
    async prepare(count) {
      const total = stage.standIn.taken + count;
      await operator.post(`/endpoints/${id}/disable`);
      await sender.api.fire(sends(count));
      await stage.carried(total);
      expectCount("notices to wait", total - heard.size, count);
      return async () => {
        await operator.post(`/endpoints/${id}/enable`);
        await told(total);
        return undefined;
      };
    },
  };
  const [drained] = await measure(plan, draining);
  yield rateFigure("Waiting notices signed and posted to one endpoint", drained);

  // With the endpoint disabled, intake writes the notices and no sender competes with it by posting them.
  await operator.post(`/endpoints/${id}/disable`);
  const [intakeWithout, intakeRate] = await measure(
    plan,
    on(plain, reportingInBatches(plain, plainSender, plainReceiver, 1)),
    reportingInBatches(stage, sender, receiver, 1),
  );
  await expectRows(stage, "notices where type = 'email.delivered'", await stage.postgres.count("delivery_events"));
  yield comparison("SendGrid's events stored, with a notice queued for each", intakeRate, "no endpoint", intakeWithout);
}
