import type { Arrival } from "./consumer.ts";
import { type Count, groupBy } from "./count.ts";

/**
 * Every fact that was `owed` while the senders still ran must have been taken. No fact may have come under more ids
 * than the times that it is `logged` in the end.
 */
export function noticeFailures(arrivals: Arrival[], owed: string[], logged: string[]): Count["failures"] {
  const arrivalsOf = groupBy(arrivals, ({ fact }) => fact);
  const timesLogged = groupBy(logged, (fact) => fact);
  const idsAmong = (some: Arrival[]): number => new Set(some.map(({ id }) => id)).size;
  const failures: Count["failures"] = [];
  for (const [fact, { length }] of groupBy(owed, (fact) => fact)) {
    const taken = arrivalsOf.get(fact)?.filter((arrival) => arrival.taken) ?? [];
    if (idsAmong(taken) < length) failures.push({ kind: "notices missing", example: fact });
  }
  for (const [fact, own] of arrivalsOf) {
    if (idsAmong(own) > (timesLogged.get(fact)?.length ?? 0)) {
      failures.push({ kind: "notices under two ids or of no fact", example: fact });
    }
  }
  return failures;
}
