import { describeError, groupCommit, type MessageState, second, sleep } from "@waybill/core";
import { amend, byIds, isStoreAway, linkStrays } from "@waybill/store";
import type { SendContext } from "../context.ts";

/** Something learned from a provider about one message, to be applied under the message's lock. */
export interface News {
  id: string;
  apply(message: MessageState, now: number): void;
}

export interface Recorder {
  /** Resolves once the news is committed, however long the store is away. Never rejects. */
  record(item: News): Promise<void>;
  /** Stops waiting for the store after a short grace. The leases cover whatever is then left unrecorded. */
  hurry(): void;
}

const retryEveryMs = 250;
const graceMs = 5 * second;

export function createRecorder({ db, queue, clock, log }: SendContext): Recorder {
  let giveUpAt = Infinity;

  async function write(news: News[]): Promise<undefined[]> {
    const now = clock.now();
    const messages = await amend(db, byIds(news.map(({ id }) => id)), now, (locked) => {
      const byId = new Map(locked.map((message) => [message.id, message]));
      for (const { id, apply } of news) {
        const message = byId.get(id);
        if (message) apply(message, now);
      }
      return locked;
    });
    if (messages.some(({ work }) => work?.stage === "queued")) queue.prompt("send");

    const providerMessageIds = messages.flatMap(({ provider_message_id }) => provider_message_id ?? []);
    // The news is committed by now, and intake's sweep links whatever this fails to.
    if (providerMessageIds.length > 0) await linkStrays(db, { providerMessageIds }, now).catch(() => {});
    return news.map(() => undefined);
  }

  const commit = groupCommit(write, { maxItems: 1000, maxBytes: Infinity, bytesOf: () => 0, isOutage: isStoreAway });

  return {
    async record(item) {
      for (;;) {
        try {
          return await commit(item);
        } catch (error) {
          if (!isStoreAway(error) || clock.now() >= giveUpAt) {
            log.error({ id: item.id, error: describeError(error) }, "could not record a provider's answer");
            return;
          }
          await sleep(clock, retryEveryMs);
        }
      }
    },
    hurry() {
      giveUpAt = clock.now() + graceMs;
    },
  };
}
