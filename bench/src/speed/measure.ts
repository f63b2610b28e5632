import { percentile } from "../rig/index.ts";
import { cpuMicroseconds } from "./usage.ts";

/** Something whose rate is measured. */
export interface Subject {
  /** Node processes whose CPU time counts. */
  pids: number[];
  /** Its PostgreSQL, where that is not the plan's. */
  postgresPid?: number;
  /** Makes this many items ready, off the clock. Answers the timed part, which may give latencies. */
  prepare(count: number): Promise<() => Promise<number[] | undefined>>;
}

export interface Rate {
  perSecond: number;
  p99Ms: number | undefined;
  /** CPU time per item. */
  nodeMicroseconds: number;
  postgresMicroseconds: number;
}

export interface Plan {
  count: number;
  runs: number;
  postgresPid: number | undefined;
}

export const median = (values: number[]): number => percentile(values, 0.5);

async function runOnce(subject: Subject, { count, ...plan }: Plan): Promise<Rate> {
  const { pids, prepare, postgresPid = plan.postgresPid } = subject;
  const run = await prepare(count);
  const node = (): number => pids.reduce((sum, pid) => sum + cpuMicroseconds(pid), 0);
  const postgres = (): number => (postgresPid ? cpuMicroseconds(postgresPid) : 0);
  const before = { node: node(), postgres: postgres(), at: performance.now() };
  const latencies = await run();
  return {
    perSecond: (count * 1000) / (performance.now() - before.at),
    nodeMicroseconds: (node() - before.node) / count,
    postgresMicroseconds: (postgres() - before.postgres) / count,
    p99Ms: latencies && percentile(latencies, 0.99),
  };
}

/**
 * Warms each subject up, then runs them in turn, so that a noisy moment hits them alike.
 * Answers each one's median run.
 */
export async function measure<const Subjects extends Subject[]>(
  plan: Plan,
  ...subjects: Subjects
): Promise<{ [Index in keyof Subjects]: Rate }> {
  const rates = subjects.map((): Rate[] => []);
  for (const subject of subjects) await runOnce(subject, { ...plan, count: Math.ceil(plan.count / 2) });
  for (let run = 0; run < plan.runs; run++) {
    for (const [index, subject] of subjects.entries()) rates[index]?.push(await runOnce(subject, plan));
  }
  const medianRun = (runs: Rate[]): Rate | undefined =>
    runs.find(({ perSecond }) => perSecond === median(runs.map((rate) => rate.perSecond)));
  return rates.map(medianRun) as { [Index in keyof Subjects]: Rate };
}
