import {
  afterFruitlessCheck,
  callTimeoutMs,
  charge,
  type Duty,
  expire,
  iso,
  leaseMarginMs,
  type MessageState,
  mayRepeat,
  openAttempt,
  recordOutcome,
  second,
  startDuty,
  unsettledAttempt,
} from "@waybill/core";
import { amend, type Db, dueForCheck, lockStandings, pastExpiry, ping, saveSpending } from "@waybill/store";
import type { SendContext } from "../context.ts";
import type { Recorder } from "./recorder.ts";
import { type Inquiry, settle } from "./settle.ts";
import type { Tasks } from "./tasks.ts";

const sweepEveryMs = 500;
const batchSize = 256;
/** After an outage of the store, workers that hold an answer get this long to record it before a lease is judged. */
const outageGraceMs = 2 * second;

/** Looks after whatever is not simply queued: dead workers' calls, doubts that are due a check, and expiry. */
export function startSweeper(context: SendContext, recorder: Recorder, tasks: Tasks, stopping: AbortSignal): Duty {
  const { db, queue, clock, providers, failover } = context;
  /** Messages being asked about, by provider. One that hangs must not use up the others' share. */
  const asking = new Map<string, number>();
  let outage = false;
  let resumeAt = 0;

  /** Decides at once what needs no call, and leases the rest for an inquiry. */
  async function review(messages: MessageState[], tx: Db, now: number): Promise<Inquiry[]> {
    if (messages.length === 0) return [];
    const standings = await lockStandings(
      tx,
      providers.map(({ name }) => name),
    );
    const inquiries = new Map<string, Inquiry & { leaseEnd: number }>();
    const load = new Map(asking);

    for (const message of messages) {
      const lease = (until: number | null): void => {
        if (message.work) message.work.due_at = until === null ? null : iso(until);
      };
      const abandoned = openAttempt(message);
      if (abandoned) {
        const reason = "was being called when the worker stopped or lost the database";
        recordOutcome(message, abandoned, { kind: "uncertain", reason }, now);
        continue;
      }
      const attempt = unsettledAttempt(message);
      if (!attempt) {
        lease(null);
        continue;
      }

      const provider = providers.find(({ name }) => name === attempt.provider);
      const standing = standings.find((candidate) => candidate.provider === attempt.provider);
      const repeatable = mayRepeat(message, attempt, provider?.adapter.traits.idempotencyMs ?? 0, now);
      if (!provider || !standing || !(repeatable || provider.adapter.lookUp)) {
        afterFruitlessCheck(message, attempt, { checkable: false, throttled: false }, failover, now);
        continue;
      }

      const key = attempt.batch_id ?? message.id;
      let inquiry = inquiries.get(key);
      if (!inquiry) {
        if ((load.get(provider.name) ?? 0) >= provider.maxInFlight) {
          lease(now + second);
          continue;
        }
        const repeats = repeatable && !standing.paused && standing.throttledUntil <= now;
        const repeatAt = repeats ? charge(provider, standing, message.recipients.length, now) : undefined;
        const callsMs = failover.timeoutMs + callTimeoutMs(failover, message.size_bytes);
        const leaseEnd = (repeatAt ?? now) + callsMs + leaseMarginMs;
        inquiry = {
          provider,
          batchId: attempt.batch_id,
          doubts: [],
          repeatAt,
          putOff: repeatable && !repeats,
          leaseEnd,
        };
        inquiries.set(key, inquiry);
      }
      load.set(provider.name, (load.get(provider.name) ?? 0) + 1);
      inquiry.doubts.push({ id: message.id, attempt: attempt.number });
      lease(inquiry.leaseEnd);
    }
    await saveSpending(tx, standings);
    return [...inquiries.values()];
  }

  async function inquire(inquiry: Inquiry): Promise<void> {
    const { name } = inquiry.provider;
    const count = (change: number): void => void asking.set(name, (asking.get(name) ?? 0) + change);
    count(inquiry.doubts.length);
    await settle(context, recorder, inquiry, stopping).finally(() => count(-inquiry.doubts.length));
  }

  async function sweep(): Promise<number | undefined> {
    if (outage && (await ping(db))) {
      outage = false;
      resumeAt = clock.now() + outageGraceMs;
    }
    const now = clock.now();
    if (outage || now < resumeAt) return undefined;

    const due = await amend(db, dueForCheck(now, batchSize), now, async (messages, tx) => ({
      messages,
      inquiries: await review(messages, tx, now),
    }));
    for (const inquiry of due.inquiries) tasks.run(inquire(inquiry));
    if (due.messages.some(({ work }) => work?.stage === "queued")) queue.prompt("send");

    const expired = await amend(db, pastExpiry(now, batchSize), now, (messages) => messages.map(expire).length);
    return due.messages.length === batchSize || expired === batchSize ? now : undefined;
  }

  return startDuty("sweep", sweepEveryMs, context, () =>
    sweep().catch((error: unknown) => {
      outage = true;
      throw error;
    }),
  );
}
