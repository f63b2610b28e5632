import { type BounceReason, firstIdAt, iso } from "@waybill/core";
import { CompiledQuery } from "kysely";
import { type Db, prepared } from "../database/index.ts";
import { runTransaction } from "../database/transaction.ts";

/** Recipients, as in `daily_deliverability`. */
export interface HostFigures {
  /** Null for all the hosts that have no row of their own. They have no times either. */
  host: string | null;
  provider: string;
  taken: number;
  delivered: number;
  blocked: number;
  rescued: number;
  rescued_delivered: number;
  other_bounces: number;
  complained: number;
  p50_seconds: number | null;
  p95_seconds: number | null;
}

/** Bounces whose words differ only in addresses, ids and numbers. */
export interface CommonReply {
  host: string;
  provider: string;
  bounce_reason: BounceReason | null;
  bounces: number;
  /** These three are of the latest. */
  reply: string | null;
  message_id: string;
  latest_at: Date;
}

export interface Deliverability {
  /** The busiest host first. */
  figures: HostFigures[];
  /** The commonest first. */
  replies: CommonReply[];
  bounces_read: number;
}

const mostBouncesRead = 5000;
const busiestHosts = 12;
const mostBlockedHosts = 8;
const mostReplies = 10;

// Plans are made afresh, as the log grows.
const begin = CompiledQuery.raw(`begin; set local jit = off; set local plan_cache_mode = force_custom_plan;
  set local work_mem = '64MB'`);

const counts = ["taken", "delivered", "blocked", "rescued", "rescued_delivered", "other_bounces", "complained"];
const sums = counts.map((count) => `sum(${count})::bigint as ${count}`);

// Only the hosts that are shown have their times read. They are found by domain, which has an index. The `order by` runs
// before the `unnest` beside it, so the grouping sorts hours and not each delivery.
const selectFigures = prepared<HostFigures>(`
  with cells as materialized (
    select host, provider, ${sums} from hourly_host_totals where hour >= $1 group by host, provider
  ), hosts as (
    select host, sum(taken) as taken, sum(blocked) as blocked from cells where host <> 'erased.invalid' group by host
  ), shown as (
    (select host, taken as volume from hosts order by taken desc, host limit ${busiestHosts})
    union (select host, taken from hosts where blocked > 0 order by blocked desc, host limit ${mostBlockedHosts})
  ), times as (
    select host, provider, percentile_cont('{0.5, 0.95}'::float8[]) within group (order by seconds) as percentiles
    from (
      select host, provider, unnest(delivery_seconds) as seconds from hourly_host_totals
      where hour >= $1
        and domain = any(array(select host from shown union select domain from mailbox_domains join shown using (host)))
      order by host, provider
    ) each group by host, provider
  )
  select host, provider, ${counts}, percentiles[1] as p50_seconds, percentiles[2] as p95_seconds
  from (
    select shown.host, volume, provider, ${sums} from cells left join shown using (host) group by 1, 2, 3
  ) totals left join times using (host, provider)
  order by volume desc nulls last, host, taken desc, provider`);

const selectReplies = prepared<CommonReply & { total: number }>(`
  select distinct on (bounces, host, provider, bounce_reason, wording)
    host, provider, bounce_reason, bounces, reply, message_id, received_at as latest_at, total
  from (
    select *, count(*) over (partition by host, provider, bounce_reason, wording) as bounces, count(*) over () as total
    from (
      select * from bounce_replies where received_at >= $1 and message_id >= $2
      order by received_at desc limit ${mostBouncesRead}
    ) recent
  ) counted
  order by bounces desc, host, provider, bounce_reason, wording, received_at desc limit ${mostReplies}`);

/** Of the mail that was accepted from this hour on. */
export function readDeliverability(db: Db, since: number): Promise<Deliverability> {
  return runTransaction(db, begin, async (tx) => {
    const figures = await selectFigures(tx, iso(since));
    const replies = await selectReplies(tx, iso(since), firstIdAt(since));
    return { figures, replies: replies.map(({ total, ...reply }) => reply), bounces_read: replies[0]?.total ?? 0 };
  });
}
