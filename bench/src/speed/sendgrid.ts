// SendGrid's webhooks are signed here, because the simulator posts only one event at a time.
import { generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { expectRows } from "./check.ts";
import type { Shot } from "./hammer.ts";
import { sends, times } from "./mail.ts";
import type { Subject } from "./measure.ts";
import type { Served, Stage } from "./stage.ts";

const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });

export const sendgridProvider = (stage: Stage): object => ({
  ...stage.provider("sendgrid"),
  webhook: { secrets: [publicKey.export({ type: "spki", format: "der" }).toString("base64")] },
});

/** One signed post that reports each of these as delivered. */
export function deliveries(mails: object[]): Shot {
  const timestamp = Math.floor(Date.now() / 1000);
  const delivered = { event: "delivered", response: "250 2.0.0 OK", timestamp };
  const body = JSON.stringify(mails.map((mail) => ({ ...mail, ...delivered, sg_event_id: randomUUID() })));
  const signature = sign("sha256", Buffer.from(timestamp + body), privateKey).toString("base64");
  const headers = {
    "content-type": "application/json",
    "x-twilio-email-event-webhook-signature": signature,
    "x-twilio-email-event-webhook-timestamp": String(timestamp),
  };
  return { path: "/webhooks/sendgrid", headers, body };
}

/** Deliveries of real messages, so many to a post. Both processes must have `sendgridProvider` alone. */
export function reportingInBatches(stage: Stage, sender: Served, receiver: Served, batchSize: number): Subject {
  return {
    pids: [receiver.pid],
    async prepare(count) {
      const total = stage.standIn.taken + count;
      await sender.api.fire(sends(count));
      await stage.carried(total);
      const mails = await stage.postgres.rows(
        `select id as waybill_id, '1' as waybill_attempt, address as email, provider_message_id as sg_message_id
         from (select * from outbound_messages order by id desc limit $1) m join message_recipients on message_id = id
         order by id`,
        [count],
      );
      const firstId = mails[0]?.waybill_id;
      const shots = times(Math.ceil(count / batchSize), () => deliveries(mails.splice(0, batchSize)));
      return async () => {
        const latencies = await receiver.intake.fire(shots);
        await expectRows(stage, `outbound_messages where id >= '${firstId}' and status = 'delivered'`, count);
        return latencies;
      };
    },
  };
}
