import {
  afterFruitlessCheck,
  type Call,
  type Letter,
  mailToSend,
  mayRepeat,
  type Proof,
  type Provider,
  prove,
  sleep,
  unsettledAttempt,
  withDeadline,
} from "@waybill/core";
import { batchMembers, loadMails, loadStates } from "@waybill/store";
import type { SendContext } from "../context.ts";
import { makeCall } from "./call.ts";
import type { Recorder } from "./recorder.ts";

type Doubt = Pick<Letter, "id" | "attempt">;

/** Uncertain attempts of one call, leased to this process for one check. */
export interface Inquiry {
  provider: Provider;
  batchId: string | null;
  doubts: Doubt[];
  /** When the rate budget lets the call be repeated; absent if it may not be. */
  repeatAt: number | undefined;
  /** The call could be repeated, but the provider is paused or has told us to wait. */
  putOff: boolean;
}

/** Seeks proof by look-up, which sends nothing, and then by repeat. Finding none, it lets the rules decide. */
export async function settle(
  context: SendContext,
  recorder: Recorder,
  inquiry: Inquiry,
  stopping: AbortSignal,
): Promise<void> {
  const { clock, failover } = context;
  const { adapter } = inquiry.provider;
  const unproved = new Map(inquiry.doubts.map((doubt) => [doubt.id, doubt]));

  function recordProof({ id, attempt: number }: Doubt, proof: Proof, copies: (string | null)[]): Promise<void> {
    unproved.delete(id);
    return recorder.record({
      id,
      apply(message, now) {
        const attempt = message.attempts[number - 1];
        if (attempt) for (const copy of copies) prove(message, attempt, proof, copy, now);
      },
    });
  }

  await Promise.all(
    inquiry.doubts.map(async (doubt) => {
      const copies = await withDeadline(clock, failover.timeoutMs, async (signal) => adapter.lookUp?.(doubt, signal));
      if (copies?.length) await recordProof(doubt, "lookup", copies);
    }),
  );

  let throttled = inquiry.putOff;
  if (unproved.size > 0 && inquiry.repeatAt !== undefined) {
    await sleep(clock, inquiry.repeatAt - clock.now(), stopping);
    if (stopping.aborted) return;
    const call = await rebuildCall(context, inquiry);
    const outcomes = call ? await makeCall(context, call) : [];
    throttled = outcomes.some(({ kind }) => kind === "throttled");
    await Promise.all(
      (call?.letters ?? []).map((letter, index) => {
        const outcome = outcomes[index];
        return outcome?.kind === "accepted" ? recordProof(letter, "repeat", [outcome.providerMessageId]) : undefined;
      }),
    );
  }

  await Promise.all(
    [...unproved.values()].map((doubt) =>
      recorder.record({
        id: doubt.id,
        apply(message, now) {
          const attempt = unsettledAttempt(message);
          if (attempt?.number !== doubt.attempt) return;
          afterFruitlessCheck(message, attempt, { checkable: true, throttled }, failover, now);
        },
      }),
    ),
  );
}

/** The original call, whole, or nothing if any of its members has moved on, expired or been erased. */
async function rebuildCall({ db, clock, providers }: SendContext, inquiry: Inquiry): Promise<Call | undefined> {
  const { provider, batchId, doubts } = inquiry;
  const ids = batchId ? await batchMembers(db, batchId) : doubts.map(({ id }) => id);
  const mails = await loadMails(db, ids);
  const messages = new Map((await loadStates(db, ids)).map((message) => [message.id, message]));
  const call: Call = { provider, batchId, letters: [], bytes: 0, startedAt: clock.now() };
  for (const id of ids) {
    const message = messages.get(id);
    const mail = mails.get(id);
    const attempt = message?.attempts.find(({ batch_id, number }) =>
      batchId ? batch_id === batchId : number === doubts[0]?.attempt,
    );
    if (!message || !mail || !attempt) return undefined;
    if (!mayRepeat(message, attempt, provider.adapter.traits.idempotencyMs ?? 0, call.startedAt)) return undefined;
    call.letters.push({ id, attempt: attempt.number, mail: mailToSend(message, mail, providers) });
    call.bytes += message.size_bytes;
  }
  return call;
}
