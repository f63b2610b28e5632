import { conclude, type MessageState } from "@waybill/core";
import { type Db, prepared, transaction } from "../database/index.ts";
import type { FreshEvent } from "../notices/facts.ts";
import { queueEmailNotices } from "../notices/queue.ts";
import { loadWithSubscriptions } from "./load.ts";
import { saveChanges } from "./save.ts";

/** Locks some messages and answers their ids. */
export type Locker = (tx: Db) => Promise<{ id: string }[]>;

const lockInOrder = prepared<{ id: string }>(
  "select id from outbound_messages where id = any($1::uuid[]) order by id for no key update",
);

/** Waits for these messages, in id order so that two writers cannot deadlock. */
export const byIds =
  (ids: string[]): Locker =>
  async (tx) =>
    ids.length > 0 ? lockInOrder(tx, ids) : [];

const copy = (message: MessageState): MessageState => ({
  ...message,
  recipients: message.recipients.map((recipient) => ({ ...recipient })),
  attempts: message.attempts.map((attempt) => ({ ...attempt })),
  events: [...message.events],
  work: message.work && { ...message.work },
});

/**
 * The one way to change a stored message. In one transaction it locks the messages, reads them in a new statement
 * (so that it sees what the previous holder committed), lets `change` apply the rules, concludes the statuses,
 * writes the difference and queues its notices. `change` adds the events that it links to `fresh`. After a deadlock
 * it starts again, so `change` must have no effect outside the transaction.
 */
export function amend<Result>(
  db: Db,
  lock: Locker,
  now: number,
  change: (messages: MessageState[], tx: Db, fresh: FreshEvent[]) => Result | Promise<Result>,
): Promise<Result> {
  return transaction(db, async (tx) => {
    const locked = await lock(tx);
    const { messages, subscriptions } = await loadWithSubscriptions(
      tx,
      locked.map(({ id }) => id),
    );
    const changes = messages.map((after) => ({ before: copy(after), after }));
    const fresh: FreshEvent[] = [];
    const result = await change(messages, tx, fresh);
    for (const message of messages) conclude(message, now);
    await saveChanges(tx, changes);
    if (subscriptions.length > 0) await queueEmailNotices(tx, subscriptions, changes, fresh, now);
    return result;
  });
}
