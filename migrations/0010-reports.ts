// The roll-ups, and the views that report on the log.
// An hour is either listed in `changed_hours`, or its roll-ups are right. Triggers list it in the transaction that
// changes its mail, and the views read listed hours from the log. So they are exact however late the job runs.
// The totals of mail that has left the log are rows of their own, marked `pruned`, which are never outdated.
import { type Columns, comment, createTable, run, type Schema } from "./ddl.ts";

// A message's id starts with its `created_at`, in 48 bits of milliseconds. So an hour is a range of ids, in every table.
const msOfId = (id: string): string => `('x' || encode(substr(uuid_send(${id}), 1, 6), 'hex'))::bit(48)::bigint`;
const hourOfId = (id: string): string => `to_timestamp(${msOfId(id)} / 3600000 * 3600)`;
const firstIdAt = (time: string): string =>
  `rpad(lpad(to_hex(date_part('epoch', ${time})::bigint * 1000), 12, '0'), 32, '0')::uuid`;

/** Makes the condition that a message's id must meet to be counted. */
type Scope = (id: string) => string;
const inHour: Scope = (id) => `${id} >= hours.first_id and ${id} < hours.next_id`;

const senderDomain = "split_part(m.from_address, '@', -1)";
const senderDomainComment = "The domain of the From address; erased.invalid once that sender is erased.";
const providerOfRecipient = "coalesce(r.rescued_by, m.provider)";
const wasDelivered = "status in ('delivered', 'complained')";

const rescuedComment =
  "Recipients for whom this provider was blocked, and whom another then took. The other counts have them under that one.";

const hourColumn: Columns = {
  hour: ["timestamptz not null", "Start of the UTC hour in which Waybill accepted the mail."],
};
const groups: Columns = {
  ...hourColumn,
  provider: ["text", "outbound_messages.provider, or for a rescued recipient the one that took the rescue."],
  app: ["text not null", "Name of the key that sent it."],
  sender_domain: ["text not null", senderDomainComment],
  status: ["text not null", "The status that this row counts."],
};
const measures: Columns = {
  recipients: ["integer not null", "Recipients with this status."],
  delivery_seconds: ["float8[]", "Their times to delivery, in no order. Unlike bins, these give exact percentiles."],
  rescued: ["integer not null", rescuedComment],
};
const prunedColumn: Columns = {
  pruned: ["boolean not null", "It counts mail that retention.log has removed. Add it to the group's other rows."],
};
const rollupColumns = {
  rollups: { ...groups, messages: ["integer not null", "Messages with this status."], ...measures, ...prunedColumn },
  domain_rollups: {
    ...groups,
    domain: ["text not null", "The recipient's domain; erased.invalid once the person is erased."],
    ...measures,
    blocked: [
      "integer not null",
      "Those of the recipients whose server blocked this provider, and who are not rescued.",
    ],
    ...prunedColumn,
  },
} satisfies Record<string, Columns>;

async function createTables(db: Schema): Promise<void> {
  // It has no key, so that writers never wait for each other, and the job deletes only the changes that it has seen.
  await createTable(
    db,
    "changed_hours",
    "One row per change to an hour's mail that its roll-ups do not have yet.",
    hourColumn,
  );
  await createTable(
    db,
    "rollups",
    "Totals by hour. Read hourly_totals, which leaves out the outdated ones.",
    rollupColumns.rollups,
  );
  await createTable(
    db,
    "domain_rollups",
    "The same by recipient domain. Read hourly_domain_totals.",
    rollupColumns.domain_rollups,
  );
  await createTable(
    db,
    "percentile_rollups",
    "Time to delivery. Outdated while changed_hours has an hour of its span.",
    {
      hours: ["integer not null", "Length of the span: 1, 6 or 24."],
      start: ["timestamptz not null", "A multiple of that length, in UTC."],
      provider: ["text", "Days are by provider. Null in shorter spans, which cover all."],
      delivered: ["bigint not null", "Delivered recipients with a delivery event."],
      p50_seconds: ["float8 not null", "Their median."],
      p95_seconds: ["float8 not null", "Their 95th percentile, interpolated."],
    },
  );
  await run(
    db,
    "create index changed_hours_by_hour on changed_hours (hour)",
    "create index rollups_by_hour on rollups (hour)",
    "create index rollups_by_app on rollups (app, hour)",
    "create index domain_rollups_by_hour on domain_rollups (hour)",
    "create index domain_rollups_by_domain on domain_rollups (domain, hour)",
    "create index percentile_rollups_by_span on percentile_rollups (hours, start)",
    "alter table changed_hours set (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000)",
    "alter table rollups alter delivery_seconds set storage external",
  );
}

/** One call for each statement, which in a group commit covers many messages. */
async function noteChanges(db: Schema, table: string, id: string, verbs: string[], condition = "true"): Promise<void> {
  const hours = `select distinct ${hourOfId(id)} from changed where ${condition}`;
  await run(
    db,
    // The second form is for sessions with another search_path, such as a restore's. It is planned at every call.
    `create function note_changed_${table}() returns trigger language plpgsql as $$ begin
       if current_schema() = tg_table_schema then insert into changed_hours ${hours};
       else execute format($sql$ insert into %I.changed_hours ${hours} $sql$, tg_table_schema);
       end if;
       return null;
     end $$`,
    ...verbs.map(
      (verb) => `create trigger note_${verb} after ${verb} on ${table} referencing new table as changed
        for each statement execute function note_changed_${table}()`,
    ),
  );
}

// A summary says that mail was delivered, and not when.
const isTimedDelivery = "type = 'delivered' and fidelity is distinct from 'summary'";

// The planner takes an array for ten rows. A higher guess would have it compile the query, which outlasts running it.
const changedHours = "unnest(array(select distinct hour from changed_hours)) hour";

// `offset 0` has each hour's ids worked out once, and not again for every row that a join looks up.
const hoursToRead = `(
  select hour, ${firstIdAt("hour")} as first_id, ${firstIdAt("hour + interval '1 hour'")} as next_id
  from ${changedHours} offset 0
) hours`;

// The array keeps the planner's guess low here too, and look-ups leave it no slow join to choose. Only queries that
// use the times read the events. A provider's clock may be behind ours, or give whole seconds.
const recipientsIn = (scope: Scope): string => `(
  select ${providerOfRecipient} as provider, m.app, ${senderDomain} as sender_domain, r.status,
    split_part(r.address, '@', -1) as domain,
    (select greatest(date_part('epoch', occurred_at - coalesce(m.send_at, m.created_at)), 0) from delivery_events
     where r.${wasDelivered} and message_id = r.message_id and recipient = r.address and ${isTimedDelivery}
     order by occurred_at limit 1) as seconds,
    (select true from delivery_events
     where r.status in ('bounced', 'deferred') and message_id = r.message_id and recipient = r.address
       and bounce_reason = 'server_blocked' and provider = ${providerOfRecipient} limit 1) as is_blocked
  from outbound_messages m, lateral (select * from message_recipients where message_id = m.id offset 0) r
  where m.id = any(array(select id from outbound_messages where ${scope("id")})) offset 0
) r`;
const measured = `count(*)::integer as recipients,
  array_agg(seconds) filter (where seconds is not null) as delivery_seconds, 0 as rescued`;

const rescuedIn = (scope: Scope): string => `(
  select r.rescued_from as provider, m.app, ${senderDomain} as sender_domain, r.status,
    split_part(r.address, '@', -1) as domain
  from message_recipients r, lateral (select * from outbound_messages where id = r.message_id offset 0) m
  where ${scope("r.message_id")} and r.rescued_from is not null
) r`;
const summed = `sum(recipients)::integer as recipients, max(delivery_seconds) as delivery_seconds,
  sum(rescued)::integer as rescued`;

const totalsIn = (scope: Scope): string => `
  select provider, app, sender_domain, status, sum(messages)::integer as messages, ${summed}
  from (
    select provider, app, sender_domain, status, 0 as messages, ${measured} from ${recipientsIn(scope)} group by 1, 2, 3, 4
    union all
    select provider, app, ${senderDomain}, status, count(*)::integer, 0, null::float8[], 0 from outbound_messages m
    where ${scope("m.id")} group by 1, 2, 3, 4
    union all
    select provider, app, sender_domain, status, 0, 0, null, 1 from ${rescuedIn(scope)}
  ) parts group by 1, 2, 3, 4`;

const domainTotalsIn = (scope: Scope): string => `
  select provider, app, sender_domain, status, domain, ${summed}, sum(blocked)::integer as blocked
  from (
    select provider, app, sender_domain, status, domain, ${measured}, count(is_blocked) as blocked
    from ${recipientsIn(scope)} group by 1, 2, 3, 4, 5
    union all
    select provider, app, sender_domain, status, domain, 0, null, 1, 0 from ${rescuedIn(scope)}
  ) parts group by 1, 2, 3, 4, 5`;

async function createHourlyView(
  db: Schema,
  name: string,
  table: keyof typeof rollupColumns,
  fromLog: string,
): Promise<void> {
  await run(
    db,
    `create view ${name} as
     select * from ${table} where pruned or hour not in (select hour from ${changedHours})
     union all
     select hours.hour, totals.*, false from ${hoursToRead}, lateral (${fromLog}) totals`,
  );
  await comment(db, "view", name, `The rows of ${table} as they should be now: changed hours come from the log.`);
  for (const [column, [, text]] of Object.entries(rollupColumns[table])) {
    await comment(db, "column", `${name}.${column}`, text);
  }
}

const amongIds: Scope = (id) => `${id} = any(ids)`;

// For messages of one hour that the caller has locked, and deletes in the same transaction.
const keepTotals = `
  create function keep_totals(ids uuid[]) returns void language plpgsql as $$
  declare their_hour timestamptz := ${hourOfId("ids[1]")};
  begin
    insert into rollups select their_hour, totals.*, true from (${totalsIn(amongIds)}) totals;
    insert into domain_rollups select their_hour, totals.*, true from (${domainTotalsIn(amongIds)}) totals;
    insert into changed_hours values (their_hour);
  end $$`;

const utcDay = (time: string): string => `(${time} at time zone interval '0')::date`;
const bound = (pick: string, end: string): string =>
  utcDay(`${pick}((select ${end}(hour) from rollups), (select ${end}(hour) from changed_hours))`);

// Each day is totalled on its own, so that a filter on the day skips the others outright.
const days = `(
  select day, day::timestamp at time zone interval '0' as start from unnest(array(
    select first + generate_series(0, last - first)
    from (select ${bound("least", "min")} as first, ${bound("greatest", "max")} as last) bounds
  )) day
) days`;
const inDay = "hour >= days.start and hour < days.start + interval '24 hours'";

const count = (condition: string): string => `coalesce(sum(recipients) filter (where ${condition}), 0)`;
const sent = count("status in ('delivered', 'sent', 'deferred', 'bounced', 'rejected', 'complained')");
// The rates are a provider's own, so a block counts against it even where another provider made up for it.
const rescued = "sum(rescued)::bigint";
const rate = (part: string): string => `(${part})::float8 / nullif(${sent} + ${rescued}, 0)`;

const rates = {
  recipients: "sum(recipients)::bigint",
  sent,
  delivered: count(wasDelivered),
  bounced: count("status = 'bounced'"),
  complained: count("status = 'complained'"),
  rejected: count("status = 'rejected'"),
  pending: count("status in ('queued', 'sending', 'uncertain', 'sent', 'deferred')"),
  not_sent: count("status in ('failed', 'suppressed', 'expired', 'canceled')"),
  delivery_rate: rate(count(wasDelivered)),
  bounce_rate: rate(`${count("status = 'bounced'")} + ${rescued}`),
  complaint_rate: rate(count("status = 'complained'")),
  rescued,
};

// Adding up by status first leaves few rows for the many conditions above.
const dailyRates = (source: string, by: string): string => `
  select days.day, totals.* from ${days}, lateral (
    select ${by}, ${Object.entries(rates).map(([column, expression]) => `${expression} as ${column}`)}
    from (
      select ${by}, status, sum(recipients)::integer as recipients, sum(rescued)::integer as rescued
      from ${source} where ${inDay} group by ${by}, status
    ) statuses group by ${by}
  ) totals`;

const dayHasChanged = `exists (select from changed_hours where ${inDay})`;
const dailyDeliveryTimes = `
  select days.day, times.* from ${days}, lateral (
    select provider, delivered, p50_seconds, p95_seconds from percentile_rollups
    where hours = 24 and start = days.start and not ${dayHasChanged}
    union all
    select provider, count(*), percentile_cont(0.5) within group (order by seconds),
      percentile_cont(0.95) within group (order by seconds)
    from (
      select provider, unnest(delivery_seconds) as seconds from hourly_totals where ${inDay} order by provider
    ) each where ${dayHasChanged} group by provider
  ) times`;

const recipientColumns = `
  date '1970-01-01' + (${msOfId("r.message_id")} / 86400000::bigint)::integer as day,
  r.message_id, r.address, split_part(r.address, '@', -1) as domain, r.kind, m.app,
  ${providerOfRecipient} as provider, m.subject, m.tags,
  r.status, coalesce(r.status_reason, m.status_reason) as status_reason, m.possible_duplicate, m.created_at, m.send_at,
  m.sent_at`;
const recipientsWithMessage = `message_recipients r
  cross join lateral (select * from outbound_messages where id = r.message_id offset 0) m`;

const recipientOutcomes = `
  select ${recipientColumns}, r.${wasDelivered} as delivered, d.delivered_at,
    case when d.delivered_at is not null then
      greatest(date_part('epoch', d.delivered_at - coalesce(m.send_at, m.created_at)), 0) end as seconds_to_delivery,
    b.bounce_class, b.detail as bounce_detail, b.bounce_reason, ${senderDomain} as sender_domain, r.rescued_from, m.template
  from ${recipientsWithMessage}
  left join lateral (
    select min(occurred_at) as delivered_at from delivery_events
    where r.${wasDelivered} and message_id = r.message_id and recipient = r.address and ${isTimedDelivery}
  ) d on true
  left join lateral (
    select distinct on (type) type, bounce_class, bounce_reason, detail from delivery_events
    where r.status = 'bounced' and message_id = r.message_id and recipient = r.address and type = 'bounced'
    order by type, attempt = any(r.rescue_attempts) desc, array_position('{hard,block,soft}', bounce_class), id
  ) b on b.type = 'bounced'`;

const pendingRecipients = `
  select ${recipientColumns}, ${senderDomain} as sender_domain from ${recipientsWithMessage}
  where r.status in ('queued', 'sending', 'uncertain', 'sent', 'deferred')`;

// Replacing a view keeps its comments, its grants and the views that analysts have built on it.
async function replaceAnalystViews(db: Schema): Promise<void> {
  await run(
    db,
    `create or replace view recipient_outcomes as ${recipientOutcomes}`,
    `create or replace view pending_recipients as ${pendingRecipients}`,
    `create or replace view daily_rates as ${dailyRates("hourly_totals", "provider, app")}`,
    `create or replace view daily_domain_rates as ${dailyRates("hourly_domain_totals", "provider, app, domain")}`,
    `create or replace view daily_delivery_times as ${dailyDeliveryTimes}`,
    `create view daily_sender_rates as ${dailyRates("hourly_totals", "provider, app, sender_domain")}`,
  );
  const deliveredAt = "The earliest delivery, by the provider's clock; null unless delivered at a known time.";
  await comment(db, "column", "recipient_outcomes.delivered_at", deliveredAt);
  await comment(db, "column", "recipient_outcomes.bounce_reason", "delivery_events.bounce_reason of that bounce.");
  await comment(db, "column", "recipient_outcomes.template", "outbound_messages.template of the message.");
  const description = "Recipients and their outcomes by UTC day, provider, app and sender domain.";
  await comment(db, "view", "daily_sender_rates", description);
  for (const column of ["day", "provider", "app", ...Object.keys(rates)]) {
    await comment(db, "column", `daily_sender_rates.${column}`, "As in daily_rates.");
  }
  for (const view of ["recipient_outcomes", "pending_recipients", "daily_sender_rates"]) {
    await comment(db, "column", `${view}.sender_domain`, senderDomainComment);
  }
  await comment(
    db,
    "column",
    "recipient_outcomes.rescued_from",
    "The provider that was blocked, if another then took it.",
  );
  for (const view of ["daily_rates", "daily_domain_rates"]) {
    await comment(db, "column", `${view}.rescued`, rescuedComment);
    await comment(db, "column", `${view}.sent`, "Recipients whose mail reached a provider.");
    await comment(db, "column", `${view}.delivery_rate`, "delivered / (sent + rescued).");
    await comment(db, "column", `${view}.bounce_rate`, "(bounced + rescued) / (sent + rescued).");
    await comment(db, "column", `${view}.complaint_rate`, "complained / (sent + rescued).");
  }
}

/** Each column is its expression and its comment. */
async function createView(
  db: Schema,
  name: string,
  description: string,
  columns: Record<string, [expression: string, comment: string]>,
  from: string,
): Promise<void> {
  const list = Object.entries(columns).map(([column, [expression]]) => `${expression} as ${column}`);
  await run(db, `create view ${name} as select ${list} from ${from}`);
  await comment(db, "view", name, description);
  for (const [column, [, text]] of Object.entries(columns)) await comment(db, "column", `${name}.${column}`, text);
}

const aboutHost = "From mailbox_domains, or else the recipient's domain.";
const ifStatus = (statuses: string, count = "recipients"): string =>
  `case when status = any('{${statuses.replaceAll(" ", ",")}}') then ${count} else 0 end`;
const takenHere = ifStatus("delivered sent deferred bounced rejected complained");

const hostCounts: Record<string, [expression: string, comment: string]> = {
  taken: [`${takenHere} + rescued`, "Recipients whose mail the provider took. A rescued one counts at both providers."],
  delivered: [ifStatus("delivered complained"), "Those of them that it delivered."],
  blocked: ["blocked + rescued", "Those for whom the host blocked the provider, whether rescued or not."],
  rescued: ["rescued", "Those of the blocked whom another provider then took."],
  rescued_delivered: [ifStatus("delivered complained", "rescued"), "Those of the rescued who then got the mail."],
  other_bounces: [ifStatus("bounced", "recipients - blocked"), "Those that bounced for another reason."],
  complained: [ifStatus("complained"), "Those of the delivered who complained."],
};

// The join is left out of a query that uses no times. Ordering beside the `unnest` sorts hours, and not each delivery.
const hostsByDay = `${days}, lateral (
  select * from (
    select provider, host, ${Object.keys(hostCounts).map((count) => `sum(${count}) as ${count}`)}
    from hourly_host_totals where ${inDay} group by provider, host
  ) counts left join (
    select provider, host, percentile_cont('{0.5, 0.95}'::float8[]) within group (order by seconds) as percentiles
    from (
      select provider, host, unnest(delivery_seconds) as seconds from hourly_host_totals
      where ${inDay} order by provider, host
    ) each group by provider, host
  ) times using (provider, host)
) totals`;

const shareOfTaken = (count: string): [string, string] => [`${count}::float8 / taken`, `${count} / taken.`];
const recipientDomain = "split_part(recipient, '@', -1)";

async function createHostViews(db: Schema): Promise<void> {
  await createView(
    db,
    "hourly_host_totals",
    "The rows of hourly_domain_totals that a provider took, with their mailbox host. Add them up.",
    {
      hour: ["hour", "Start of the UTC hour in which Waybill accepted the mail."],
      provider: ["provider", "Configured name."],
      app: ["app", "Name of the key that sent it."],
      domain: ["domain", "As in hourly_domain_totals."],
      host: ["coalesce(host, domain)", aboutHost],
      ...hostCounts,
      delivery_seconds: ["delivery_seconds", "The times to delivery."],
    },
    `hourly_domain_totals left join mailbox_domains using (domain) where ${takenHere} + rescued > 0`,
  );
  await createView(
    db,
    "daily_deliverability",
    "What became of each provider's mail at each mailbox host, by UTC day.",
    {
      day: ["day", "UTC day on which Waybill accepted the mail."],
      provider: ["provider", "Configured name."],
      host: ["host", aboutHost],
      ...Object.fromEntries(Object.entries(hostCounts).map(([count, [, text]]) => [count, [count, text]])),
      delivery_rate: shareOfTaken("delivered"),
      block_rate: shareOfTaken("blocked"),
      complaint_rate: shareOfTaken("complained"),
      p50_seconds: ["percentiles[1]", "Median time from acceptance to delivery."],
      p95_seconds: ["percentiles[2]", "Its 95th percentile, interpolated."],
    },
    hostsByDay,
  );
  await createView(
    db,
    "bounce_replies",
    "One row per linked bounce, with its mailbox host and the server's words.",
    {
      received_at: ["received_at", "By Waybill's clock. Filter on this."],
      message_id: ["message_id", "outbound_messages.id."],
      provider: ["provider", "Configured name."],
      host: [
        `coalesce((select host from mailbox_domains where domain = ${recipientDomain}), ${recipientDomain})`,
        aboutHost,
      ],
      bounce_reason: ["bounce_reason", "As in delivery_events."],
      reply: ["regexp_replace(detail, '[^\\s<(]+@[^\\s>):,]+', '…', 'g')", "delivery_events.detail without addresses."],
      wording: [
        "regexp_replace(lower(detail), '\\s*\\S*[0-9@]\\S*', '', 'g')",
        "The reply without any word that has a digit or an address. Group by this.",
      ],
    },
    "delivery_events where type = 'bounced' and message_id is not null and recipient is not null",
  );
  // The words are read from the log each time, so that they follow an erasure.
  await createView(
    db,
    "detours",
    "One row per mailbox host whose mail now tries a provider last.",
    {
      provider: ["provider", "Configured name."],
      host: ["host", "A host of Waybill's own list, or else a domain."],
      since: ["least(blocked_since, set_at)", "When it began."],
      reason: ["set_reason", "Which operator set it, and why. Null if Waybill did."],
      blocked_since: ["blocked_since", "Since when the host has blocked the provider, if it has."],
      reply: [
        "(select detail from delivery_events where id = (blocks -> 0 ->> 'event')::bigint)",
        "The server's words in the latest block.",
      ],
      next_trial_at: ["trial_at", "When one message may try the provider again."],
    },
    "host_health where blocked_since is not null or set_at is not null",
  );
}

export async function up(db: Schema): Promise<void> {
  await createTables(db);
  // A new message is noted through its recipients.
  await noteChanges(db, "outbound_messages", "id", ["update"]);
  await noteChanges(db, "message_recipients", "message_id", ["insert", "update"]);
  const isCounted = "(type = 'delivered' or bounce_reason = 'server_blocked') and message_id is not null";
  await noteChanges(db, "delivery_events", "message_id", ["insert", "update"], isCounted);

  // One look-up for each hour that has mail. The job does the reading.
  const firstHour = (condition: string): string =>
    `(select ${hourOfId("id")} from outbound_messages where ${condition} order by id limit 1)`;
  await run(
    db,
    `insert into changed_hours with recursive hours(hour) as (
       ${firstHour("true")} union all
       select ${firstHour(`id >= ${firstIdAt("hour + interval '1 hour'")}`)} from hours where hour is not null
     ) select hour from hours where hour is not null`,
  );

  await createHourlyView(db, "hourly_totals", "rollups", totalsIn(inHour));
  await createHourlyView(db, "hourly_domain_totals", "domain_rollups", domainTotalsIn(inHour));
  await run(db, keepTotals.trim());
  await replaceAnalystViews(db);
  await createHostViews(db);
}
