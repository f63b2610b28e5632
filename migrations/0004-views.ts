import { type Columns, comment, run, type Schema } from "./ddl.ts";

/** In a view, a column's definition is its expression. */
const selectListOf = (columns: Columns): string =>
  Object.entries(columns)
    .map(([column, [expression]]) => `${expression} as ${column}`)
    .join(", ");

async function createView(
  db: Schema,
  name: string,
  description: string,
  columns: Columns,
  query: (selectList: string) => string,
): Promise<void> {
  await run(db, `create view ${name} as ${query(selectListOf(columns))}`);
  await comment(db, "view", name, description);
  for (const [column, [, text]] of Object.entries(columns)) await comment(db, "column", `${name}.${column}`, text);
}

const dayMs = "86400000::bigint";
const epoch = "date '1970-01-01'";
const utcDay = (time: string): string => `(${time} at time zone interval '0')::date`;

// A message's id starts with its `created_at`, in 48 bits of milliseconds. So a day is a range of ids, in every table.
const dayOfId = (id: string): string =>
  `${epoch} + (('x' || encode(substr(uuid_send(${id}), 1, 6), 'hex'))::bit(48)::bigint / ${dayMs})::integer`;
const firstIdOn = (day: string): string => `rpad(lpad(to_hex((${day} - ${epoch}) * ${dayMs}), 12, '0'), 32, '0')::uuid`;
const inDay = (id: string): string => `${id} >= days.first_id and ${id} < days.next_id`;

// `offset 0` has each day's ids worked out once, and not again for every row that a join looks up.
const days = `(
  select day, ${firstIdOn("day")} as first_id, ${firstIdOn("day + 1")} as next_id from (
    select first.day + generate_series(0, last.day - first.day) as day
    from (select ${utcDay("created_at")} as day from outbound_messages order by id limit 1) first,
      (select ${utcDay("created_at")} as day from outbound_messages order by id desc limit 1) last
  ) dates offset 0
) days`;

/**
 * Totals each day on its own, from that day's range of each table's index. A filter on the day then skips the other
 * days outright, where a plain join would apply it to the messages only and read every recipient.
 */
function createDailyView(
  db: Schema,
  name: string,
  description: string,
  groups: Columns,
  measures: Columns,
  join = "",
): Promise<void> {
  const columns = { ...groups, ...measures };
  const groupBy = Object.values(groups).map(([expression]) => expression);
  const query = `
    select days.day, totals.* from ${days}, lateral (
      select ${selectListOf(columns)} from outbound_messages m join message_recipients r on r.message_id = m.id ${join}
      where ${inDay("m.id")} and ${inDay("r.message_id")} group by ${groupBy.join(", ")}
    ) totals`;
  return createView(db, name, description, { day: ["days.day", acceptedDay], ...columns }, () => query);
}

const acceptedDay = "The UTC day on which Waybill accepted the message, however late its events came.";
const providerColumn: Columns[string] = [
  "m.provider",
  "The provider that took the message; the later one if two did; null if none did.",
];
const appColumn: Columns[string] = ["m.app", "Name of the key that sent it."];
const domainColumn: Columns[string] = [
  "split_part(r.address, '@', -1)",
  "The recipient's domain; erased.invalid once the person is erased.",
];

const wasSent = "r.status in ('delivered', 'sent', 'deferred', 'bounced', 'rejected', 'complained')";
const wasDelivered = "r.status in ('delivered', 'complained')";
const isPending = "r.status in ('queued', 'sending', 'uncertain', 'sent', 'deferred')";
// A provider's clock may be behind ours, or give whole seconds.
const secondsToDelivery = `case when d.delivered_at is not null then
  greatest(date_part('epoch', d.delivered_at - coalesce(m.send_at, m.created_at)), 0) end`;

const count = (condition: string): string => `count(*) filter (where ${condition})`;
const rate = (condition: string): string => `${count(condition)}::float8 / nullif(${count(wasSent)}, 0)`;

const totals: Columns = {
  recipients: ["count(*)", "All recipients. Each counts once, however many attempts or copies there were."],
  sent: [count(wasSent), "Recipients whose mail reached a provider. The denominator of every rate."],
  delivered: [count(wasDelivered), "Recipients who got it, including those who then complained."],
  bounced: [count("r.status = 'bounced'"), "Recipients whose mail bounced: hard, soft or block."],
  complained: [count("r.status = 'complained'"), "Recipients who reported it as spam. They count as delivered too."],
  rejected: [count("r.status = 'rejected'"), "Recipients whom the provider itself turned down."],
  pending: [count(isPending), "Recipients with no outcome yet, whether or not a provider has the mail."],
  not_sent: [
    count("r.status in ('failed', 'suppressed', 'expired', 'canceled')"),
    "Recipients whose mail ended failed, suppressed, expired or canceled.",
  ],
  delivery_rate: [rate(wasDelivered), "delivered / sent, from 0 to 1; null when sent is 0."],
  bounce_rate: [rate("r.status = 'bounced'"), "bounced / sent, from 0 to 1; null when sent is 0."],
  complaint_rate: [rate("r.status = 'complained'"), "complained / sent, from 0 to 1; null when sent is 0."],
};

const recipientColumns: Columns = {
  day: [dayOfId("r.message_id"), acceptedDay],
  message_id: ["r.message_id", "outbound_messages.id."],
  address: ["r.address", "Bare, lower-case, punycoded."],
  domain: domainColumn,
  kind: ["r.kind", "to, cc or bcc."],
  app: appColumn,
  provider: providerColumn,
  subject: ["m.subject", "As submitted."],
  tags: ["m.tags", "The caller's tags, as an object of texts."],
  status: ["r.status", "This recipient's outcome so far: message_recipients.status."],
  status_reason: ["coalesce(r.status_reason, m.status_reason)", "Why it waits, is in doubt or was not sent."],
  possible_duplicate: ["m.possible_duplicate", "The recipient may have got it more than once."],
  created_at: ["m.created_at", "When Waybill accepted it."],
  send_at: ["m.send_at", "The caller's earliest time to send."],
  sent_at: ["m.sent_at", "Start of the call in which the provider took it."],
};

// `offset 0` makes this a look-up for each chosen recipient. As a join, a week of mail would read all the messages.
const recipientsWithMessage = `message_recipients r
  cross join lateral (select * from outbound_messages where id = r.message_id offset 0) m`;

async function createRecipientViews(db: Schema): Promise<void> {
  await createView(
    db,
    "recipient_outcomes",
    "One row per recipient, with the outcome and the time to delivery.",
    {
      ...recipientColumns,
      delivered: [wasDelivered, "The status is delivered or complained. A later hard bounce or block undoes it."],
      delivered_at: ["d.delivered_at", "The earliest delivery, by the provider's clock; null unless delivered."],
      seconds_to_delivery: [secondsToDelivery, "From send_at, or else created_at, to delivered_at; never below 0."],
      bounce_class: [
        "b.bounce_class",
        "hard, block or soft, if the status is bounced; the gravest if there are several.",
      ],
      bounce_detail: ["b.detail", "The receiving server's words for that bounce."],
    },
    // PostgreSQL drops a left join to a single row when a query uses none of its columns.
    (selectList) => `
      select ${selectList} from ${recipientsWithMessage}
      left join lateral (
        select min(occurred_at) as delivered_at from delivery_events
        where ${wasDelivered} and message_id = r.message_id and recipient = r.address and type = 'delivered'
      ) d on true
      left join lateral (
        select distinct on (type) type, bounce_class, detail from delivery_events
        where r.status = 'bounced' and message_id = r.message_id and recipient = r.address and type = 'bounced'
        order by type, array_position('{hard,block,soft}', bounce_class), id
      ) b on b.type = 'bounced'`,
  );

  await createView(
    db,
    "pending_recipients",
    "One row per recipient with no outcome yet: queued, sending, uncertain, sent or deferred.",
    recipientColumns,
    (selectList) => `select ${selectList} from ${recipientsWithMessage} where ${isPending}`,
  );
}

async function createDailyViews(db: Schema): Promise<void> {
  await createDailyView(
    db,
    "daily_rates",
    "Recipients and their outcomes by UTC day, provider and app.",
    { provider: providerColumn, app: appColumn },
    totals,
  );
  await createDailyView(
    db,
    "daily_domain_rates",
    "Recipients and their outcomes by UTC day, provider, app and recipient domain.",
    { provider: providerColumn, app: appColumn, domain: domainColumn },
    totals,
  );

  const percentile = (fraction: number): string =>
    `percentile_cont(${fraction}) within group (order by ${secondsToDelivery})`;
  await createDailyView(
    db,
    "daily_delivery_times",
    "Time to delivery by UTC day and provider. Percentiles cannot be added up: use recipient_outcomes for other spans.",
    { provider: providerColumn },
    {
      delivered: ["count(*)", "Delivered recipients with a delivery event. The percentiles are over these."],
      p50_seconds: [percentile(0.5), "Median of recipient_outcomes.seconds_to_delivery."],
      p95_seconds: [percentile(0.95), "95th percentile of the same, interpolated."],
    },
    `join (
       select message_id, recipient, min(occurred_at) as delivered_at from delivery_events
       where ${inDay("message_id")} and type = 'delivered' group by message_id, recipient
     ) d on d.message_id = r.message_id and d.recipient = r.address and ${wasDelivered}`,
  );
}

async function createTroubleViews(db: Schema): Promise<void> {
  await createView(
    db,
    "failovers",
    "One row each time a message was tried at another provider than in its previous attempt.",
    {
      day: [utcDay("later.started_at"), "The UTC day of failed_over_at."],
      failed_over_at: ["later.started_at", "Start of the attempt at the next provider."],
      message_id: ["later.message_id", "outbound_messages.id. A message may fail over more than once."],
      attempt: ["later.number", "send_attempts.number of the attempt at the next provider."],
      from_provider: ["earlier.provider", "The provider that it left."],
      from_outcome: ["earlier.outcome", "How that attempt ended; accepted if proof came late, or the mail never left."],
      reason: [
        `coalesce((
           select min(detail) from delivery_events
           where message_id = later.message_id and attempt = earlier.number and unsent and earlier.outcome = 'accepted'
         ), earlier.reason)`,
        "What went wrong there, in the provider's words where it gave any.",
      ],
      to_provider: ["later.provider", "The provider that it went to."],
      to_outcome: ["later.outcome", "How that attempt ended; null while the call is open."],
    },
    (selectList) => `
      select ${selectList} from send_attempts later cross join lateral (
        select * from send_attempts where message_id = later.message_id and number = later.number - 1 offset 0
      ) earlier
      where later.number > 1 and earlier.provider <> later.provider`,
  );

  await createView(
    db,
    "unlinked_events",
    "One row per event that matches no message, such as those about other mail on the same account.",
    {
      day: [utcDay("received_at"), "The UTC day of received_at."],
      id: ["id", "delivery_events.id."],
      provider: ["provider", "Configured name of the provider."],
      provider_message_id: ["provider_message_id", "The provider's id for the mail."],
      type: ["type", "As in delivery_events."],
      recipient: ["recipient", "Bare, lower-case, punycoded; null when the event cannot say whom it means."],
      bounce_class: ["bounce_class", "hard, soft or block, for a bounce."],
      detail: ["detail", "The receiving server's or the provider's words."],
      occurred_at: ["occurred_at", "By the provider's clock."],
      received_at: ["received_at", "By Waybill's clock."],
    },
    (selectList) => `select ${selectList} from delivery_events where message_id is null`,
  );
}

export async function up(db: Schema): Promise<void> {
  await createRecipientViews(db);
  await createDailyViews(db);
  await createTroubleViews(db);
  // Ordinary mail adds no entry to any of these, and its changes of status touch no column that they depend on.
  await run(
    db,
    `create index message_recipients_by_day on message_recipients
       using brin ((${dayOfId("message_id")}) date_minmax_multi_ops) with (pages_per_range = 32, autosummarize = on)`,
    `create index send_attempts_later_by_day on send_attempts ((${utcDay("started_at")})) where number > 1`,
  );
}
