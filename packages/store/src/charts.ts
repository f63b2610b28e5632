import { firstIdAt, type Status } from "@waybill/core";
import { type Db, prepared, transaction } from "./database/index.ts";

/** What became of the messages that were accepted in one period. */
export interface Traffic {
  /** `provider` is null for mail that none has taken. */
  counts: { provider: string | null; status: Status; messages: number }[];
  /** From due to first delivery, over a sample. Null when none of it was delivered. */
  deliveryMs: { p50: number | null; p95: number | null };
}

const sampleSlices = 10;
const samplesPerSlice = 50;

const selectCounts = prepared<Traffic["counts"][number]>(`
  select provider, status, count(*)::integer as messages
  from outbound_messages where id >= $1 and id < $2 group by provider, status`);

const selectDelivery = prepared<Traffic["deliveryMs"]>(`
  select percentile_cont(0.5) within group (order by ms) as p50, percentile_cont(0.95) within group (order by ms) as p95
  from unnest($1::uuid[], $2::uuid[]) as slice(first, next),
  lateral (
    select id, coalesce(send_at, created_at) as due_at from outbound_messages
    where id >= slice.first and id < slice.next order by id limit ${samplesPerSlice}
  ) m,
  lateral (
    select greatest(0, extract(epoch from occurred_at - m.due_at) * 1000)::float8 as ms from delivery_events
    where message_id = m.id and type = 'delivered' order by occurred_at limit 1
  ) e`);

/** Counts are exact and read one range of the primary key. Times come from at most 500 messages, spread over it. */
export function readTraffic(db: Db, from: number, to: number): Promise<Traffic> {
  const edges = Array.from({ length: sampleSlices + 1 }, (_, index) =>
    firstIdAt(Math.round(from + ((to - from) * index) / sampleSlices)),
  );
  return transaction(db, async (tx) => {
    const counts = await selectCounts(tx, firstIdAt(from), firstIdAt(to));
    const [deliveryMs = { p50: null, p95: null }] = await selectDelivery(tx, edges.slice(0, -1), edges.slice(1));
    return { counts, deliveryMs };
  });
}
