import { browse } from "../browse.ts";
import { expectCount } from "../check.ts";
import { comparison, on, secondStage } from "../compare.ts";
import { type Figure, milliseconds, whole } from "../figures.ts";
import { loadLog } from "../history.ts";
import { measure, median, type Subject } from "../measure.ts";
import { reportingInBatches, sendgridProvider } from "../sendgrid.ts";
import type { Path, Stage } from "../stage.ts";
import { carrying } from "./carry.ts";

const firstDay = "(now() at time zone 'UTC')::date - 29";

/** Each gives a `total`, which must be the number of messages that meet `counts`. */
const reports = [
  {
    title: "30 days by provider, from `daily_rates`",
    query: `select provider, sum(sent) as total, sum(bounced) from daily_rates where day >= ${firstDay} group by provider`,
    counts: "true",
  },
  {
    title: "30 days of p50 and p95, from `daily_delivery_times`",
    query: `select *, delivered as total from daily_delivery_times where day >= ${firstDay}`,
    counts: "status = 'delivered'",
  },
];

async function* report({ postgres, runs }: Stage): AsyncIterable<Figure> {
  for (const { title, query, counts } of reports) {
    const since = `(${firstDay})::timestamp at time zone 'UTC'`;
    const wanted = await postgres.count(`outbound_messages where created_at >= ${since} and ${counts}`);
    const times: number[] = [];
    while (times.length < runs) {
      const startedAt = performance.now();
      const rows = await postgres.rows(query);
      times.push(performance.now() - startedAt);
      const found = rows.reduce((sum, { total }) => sum + Number(total), 0);
      expectCount("recipients in the report", found, wanted);
    }
    yield { path: title, result: milliseconds(median(times)), notes: `over ${whole(wanted)} recipients` };
  }
}

async function subjects(stage: Stage): Promise<Record<"sending" | "intake", Subject>> {
  const settings = { providers: [sendgridProvider(stage)] };
  const [sender, receiver] = [await stage.serve(["send"], settings), await stage.serve(["intake"], settings)];
  return {
    sending: on(stage, carrying(stage, [sender])),
    intake: on(stage, reportingInBatches(stage, sender, receiver, 1)),
  };
}

/** A year's log of this many messages, against an empty one on a server of its own. */
export const grownLog = (size: number): Path =>
  async function* (stage) {
    const startedAt = performance.now();
    await loadLog(stage, size, 365);
    const [{ disk } = {}] = await stage.postgres.rows("select pg_size_pretty(pg_database_size('postgres')) as disk");
    const notes = `loaded in ${whole((performance.now() - startedAt) / 1000)} s`;
    yield { path: `**A log of ${whole(size)} messages**`, result: disk, notes };

    const served = await stage.serve(["send"]);
    yield* browse(stage, served);
    await served.daemon.stop();
    yield* report(stage);

    const [empty, grown] = [await subjects(await secondStage(stage)), await subjects(stage)];
    const plan = { ...stage.plan, count: stage.messages / 4 };
    for (const [title, work] of [
      ["End to end through SendGrid", "sending"],
      ["SendGrid's events stored and linked", "intake"],
    ] as const) {
      const [baseline, rate] = await measure(plan, empty[work], grown[work]);
      yield comparison(title, rate, "an empty log", baseline);
    }
  };
