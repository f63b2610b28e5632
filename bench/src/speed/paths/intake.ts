import { startSimulator } from "@waybill/simulator";
import { insistOn } from "../../rig/index.ts";
import { rateFigure } from "../figures.ts";
import { sends } from "../mail.ts";
import { measure, type Subject } from "../measure.ts";
import type { Path, Stage } from "../stage.ts";

/** Deliveries of real messages, sent through the simulator and signed by it beforehand. */
export async function reporting(stage: Stage, type: string): Promise<Subject> {
  const simulator = await startSimulator({ accounts: [{ name: type, type, keepMail: false, historyLimit: Infinity }] });
  stage.onClose(() => simulator.close());
  const account = simulator.account(type);
  await account.setFaults("no-webhooks");
  const settings = { providers: [{ ...account.config, rate_limit: 0 }] };
  const sender = await stage.serve(["send"], settings);
  const { pid, intake } = await stage.serve(["intake"], settings);

  return {
    pids: [pid],
    async prepare(count) {
      const before = account.copies.length;
      await sender.api.fire(sends(count));
      await insistOn("the mail to be sent", async () => (await stage.postgres.count("outbox")) === 0);
      const copies = account.copies.slice(before);
      const shots = copies.map((copy) => ({ path: `/webhooks/${type}`, ...account.signedWebhook(copy, "delivered") }));
      return async () => {
        const latencies = await intake.fire(shots);
        const { waybillId } = copies.at(-1) ?? {};
        const delivered = await stage.postgres.count("outbound_messages where id = $1 and status = 'delivered'", [
          waybillId,
        ]);
        if (delivered !== 1) throw new Error("The last webhook did not update its message");
        return latencies;
      };
    },
  };
}

export const intake = (type: string, scheme: string): Path =>
  async function* (stage) {
    const [bare, rate] = await measure(stage.plan, await stage.baseline("insert"), await reporting(stage, type));
    yield rateFigure(`Webhooks verified (${scheme}), stored and linked`, rate, { name: "bare insert", rate: bare });
  };
