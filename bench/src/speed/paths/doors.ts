import { freePort, loopback } from "../../rig/ports.ts";
import { expectRows } from "../check.ts";
import { type Figure, rateFigure } from "../figures.ts";
import { connections, type Shot } from "../hammer.ts";
import { appKey, asApp, type SampleMail, sampleMail, times } from "../mail.ts";
import { measure, type Subject } from "../measure.ts";
import { asMime, submitAll } from "../smtp.ts";
import { posting, type Stage } from "../stage.ts";
import { longMail } from "./large.ts";

const batchSize = 50;

function forResend({ tags, ...mail }: SampleMail): object {
  return { ...mail, tags: Object.entries(tags).map(([name, value]) => ({ name, value })) };
}

function forPostmark({ from, to, subject, html, text, tags }: SampleMail): object {
  return { From: from, To: to, Subject: subject, HtmlBody: html, TextBody: text, Metadata: tags };
}

const asPostmarkApp = (path: string, body: unknown): Shot => ({
  ...asApp(path, body),
  headers: { "x-postmark-server-token": appKey, "content-type": "application/json" },
});

/** Every way in besides `POST /send`, with sending paused. */
export async function* doors(stage: Stage): AsyncIterable<Figure> {
  const port = await freePort();
  const { pid, api } = await stage.serve(["send"], { smtp: { listen: `${loopback}:${port}` } });
  await stage.pause();

  let offered = 0;
  const counted = (subject: Subject): Subject => ({
    ...subject,
    prepare(count) {
      offered += count;
      return subject.prepare(count);
    },
  });
  const singly = (shot: (mail: SampleMail) => Shot, make = sampleMail): Subject =>
    counted(posting(pid, api, (count) => times(count, make).map(shot)));
  const inBatches = (shot: (mails: SampleMail[]) => Shot): Subject =>
    counted(posting(pid, api, (count) => times(count / batchSize, () => shot(times(batchSize, sampleMail)))));
  const submitting = (make: () => SampleMail): Subject =>
    counted({
      pids: [pid],
      async prepare(count) {
        const mails = times(count, make).map((mail) => ({ to: mail.to, mime: asMime(mail) }));
        const remaining = mails.values();
        return async () => (await Promise.all(times(connections, () => submitAll(port, remaining)))).flat();
      },
    });

  async function* compare(count: number, make: () => SampleMail, ways: Record<string, Subject>): AsyncIterable<Figure> {
    const own = singly((mail) => asApp("/send", mail), make);
    const [baseline, ...rates] = await measure({ ...stage.plan, count }, own, ...Object.values(ways));
    await expectRows(stage, "outbox", offered);
    const titles = Object.keys(ways);
    yield* rates.map((rate, index) => rateFigure(`${titles[index]}`, rate, { name: "`POST /send`", rate: baseline }));
  }

  const resend = (mail: SampleMail): Shot => asApp("/emails", forResend(mail));
  const postmark = (mail: SampleMail): Shot => asPostmarkApp("/email", forPostmark(mail));
  yield* compare(stage.messages / 5, sampleMail, {
    "Accepted by SMTP": submitting(sampleMail),
    "Accepted by the Resend-shaped API": singly(resend),
    "Accepted by the Postmark-shaped API": singly(postmark),
    [`Accepted in Resend-shaped batches of ${batchSize}`]: inBatches((mails) =>
      asApp("/emails/batch", mails.map(forResend)),
    ),
    [`Accepted in Postmark-shaped batches of ${batchSize}`]: inBatches((mails) =>
      asPostmarkApp("/email/batch", mails.map(forPostmark)),
    ),
  });
  const long = (): SampleMail => longMail(100_000);
  yield* compare(stage.messages / 50, long, {
    "100 KB accepted by SMTP": submitting(long),
    "100 KB accepted by the Resend-shaped API": singly(resend, long),
    "100 KB accepted by the Postmark-shaped API": singly(postmark, long),
  });
}
