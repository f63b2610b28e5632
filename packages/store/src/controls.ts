import { cancel, dismiss, doubt, hasExpired, isInDoubt, isRetriable, type MessageState, retry } from "@waybill/core";
import { type Act, recordAudit } from "./audit.ts";
import type { Db } from "./database/index.ts";
import { amend, byIds } from "./ledger/amend.ts";
import { loadStates } from "./ledger/load.ts";
import { type MessageFilter, matching } from "./message-filter.ts";
import { allProviders, pause } from "./pauses.ts";

const batchSize = 500;

/** Applies `change` to the matching messages a batch at a time, each once. A dry run changes copies and saves nothing. */
async function changeMatching(
  db: Db,
  filter: MessageFilter,
  { now, dryRun }: { now: number; dryRun?: boolean },
  change: (messages: MessageState[], db: Db) => Promise<string[]> | string[],
): Promise<Record<string, number>> {
  const tally: Record<string, number> = {};
  const query = db.selectFrom("outbound_messages as m").select("m.id").where(matching(filter));
  for (let after: string | undefined; ; ) {
    const page = await (after ? query.where("m.id", ">", after) : query).orderBy("m.id").limit(batchSize).execute();
    const ids = page.map(({ id }) => id);
    const results = dryRun ? await change(await loadStates(db, ids), db) : await amend(db, byIds(ids), now, change);
    for (const result of results) tally[result] = (tally[result] ?? 0) + 1;
    if (ids.length < batchSize) return tally;
    after = ids.at(-1);
  }
}

/** Answers the message as it is afterwards, or undefined if there is none. Canceling twice is harmless. */
export function cancelMessage(db: Db, id: string, { actor, now }: Act): Promise<MessageState | undefined> {
  return amend(db, byIds([id]), now, ([message]) => {
    if (message) cancel(message, actor);
    return message;
  });
}

export interface RetryReport {
  retried: number;
  /** Of those retried, how many may have gone out before. They will be flagged as possible duplicates. */
  in_doubt: number;
  skipped_expired: number;
  skipped_without_body: number;
}

/**
 * Queues failed and held messages again. One that is past its expiry is skipped unless `renew` is set, since its
 * sender said that it is of no use by now.
 */
export async function retryMessages(
  db: Db,
  filter: MessageFilter,
  act: Act,
  { dryRun = false, renew = false }: { dryRun?: boolean; renew?: boolean } = {},
): Promise<RetryReport> {
  const wanted: MessageFilter = { ...filter, statuses: filter.statuses ?? ["failed", "uncertain"] };
  // A message that an operator dismissed is retried only when asked for by id.
  const isWanted = (message: MessageState): boolean =>
    isRetriable(message) && (filter.ids !== undefined || message.status !== "uncertain" || message.work !== null);

  const tally = await changeMatching(db, wanted, { ...act, dryRun }, async (messages, tx) => {
    const bodies = await tx
      .selectFrom("message_bodies")
      .select("message_id")
      .where((eb) => eb("message_id", "=", eb.fn.any<string>(eb.val(messages.map(({ id }) => id)))))
      .execute();
    const stored = new Set(bodies.map(({ message_id }) => message_id));
    return messages.filter(isWanted).flatMap((message) => {
      if (!stored.has(message.id)) return "skipped_without_body";
      if (!renew && hasExpired(message, act.now)) return "skipped_expired";
      retry(message, act.actor, act.now);
      return isInDoubt(message) ? ["retried", "in_doubt"] : "retried";
    });
  });
  const report = { retried: 0, in_doubt: 0, skipped_expired: 0, skipped_without_body: 0, ...tally };
  if (!dryRun) await recordAudit(db, act, "retry", { filter, ...report });
  return report;
}

/** Decides not to send the matching held messages again, and answers how many there were. */
export async function dismissMessages(
  db: Db,
  filter: MessageFilter,
  act: Act,
  { dryRun = false }: { dryRun?: boolean } = {},
): Promise<number> {
  const { dismissed = 0 } = await changeMatching(
    db,
    { ...filter, statuses: ["uncertain"] },
    { ...act, dryRun },
    (messages) => messages.flatMap((message) => (dismiss(message, act.actor) ? "dismissed" : [])),
  );
  if (!dryRun) await recordAudit(db, act, "dismiss", { filter, dismissed });
  return dismissed;
}

/** Pauses all sending, then holds all unfinished mail that is due as `uncertain`. Answers how many messages that is. */
export async function holdUnfinished(db: Db, act: Act, { dryRun = false }: { dryRun?: boolean } = {}): Promise<number> {
  if (!dryRun) await pause(db, allProviders, act, "holding unfinished mail");
  const unfinished: MessageFilter = { statuses: ["queued", "sending", "uncertain"] };
  const { held = 0 } = await changeMatching(db, unfinished, { ...act, dryRun }, (messages) =>
    messages.flatMap((message) => (doubt(message, act.actor, act.now) ? "held" : [])),
  );
  if (!dryRun) await recordAudit(db, act, "hold", { held });
  return held;
}
