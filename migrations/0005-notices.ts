import { createTable, oneOf, run, type Schema } from "./ddl.ts";

export async function up(db: Schema): Promise<void> {
  await createTable(db, "endpoints", "One row per URL that gets outgoing webhooks.", {
    id: ["uuid primary key", "UUIDv7."],
    owner: ["text not null", "Name of the key that registered it."],
    app: ["text", "The app whose mail it hears of; null for all."],
    types: ["text[] not null", "The types of notice that it wants."],
    payload: [`text not null ${oneOf("payload", "full thin")}`, "full or thin."],
    origin: ["text not null", "Scheme, host and port of the URL. The rest may hold a secret."],
    sealed: ["text not null", "The URL and the signing keys, encrypted under the secret setting."],
    contact_email: ["text", "Who is told when it is disabled."],
    created_at: ["timestamptz not null", "When it was registered."],
    failures: ["integer not null default 0", "Failed tries since the latest success."],
    failing_since: ["timestamptz", "The first of those."],
    last_error: ["text", "What went wrong in the latest of those, in Waybill's words."],
    resting_until: ["timestamptz", "It asked us to slow down, and gets nothing before this."],
    disabled_at: ["timestamptz", "Since when its notices wait unsent."],
    disabled_reason: ["text", "Why."],
    alert: [
      `text ${oneOf("alert", "due queued sent failed")}`,
      "The e-mail that says that it was disabled: due, queued, sent or failed.",
    ],
    alert_message_id: ["uuid", "outbound_messages.id of that e-mail."],
    alert_reason: ["text", "Why that e-mail could not be sent."],
  });

  await createTable(
    db,
    "notices",
    "One row per fact for each endpoint that wants it: the queue and the log of outgoing webhooks.",
    {
      endpoint_id: ["uuid not null", "endpoints.id."],
      id: ["uuid not null", "The webhook-id: a UUIDv7, the same for all endpoints that hear of the fact."],
      type: ["text not null", "Such as email.delivered."],
      message_id: ["uuid", "outbound_messages.id, if it is about a message."],
      recipient: ["text", "Bare, lower-case, punycoded, if it is about one recipient."],
      facts: ["jsonb not null", "What was so at the time. What never changes is read from the message."],
      occurred_at: ["timestamptz not null", "When the fact came about."],
      state: [
        `text not null default 'pending' ${oneOf("state", "pending succeeded failed")}`,
        "pending, succeeded or failed.",
      ],
      failures: ["integer not null default 0", "Failed tries since it was queued or replayed."],
      due_at: ["timestamptz", "While pending, when to try next: the end of a wait or of a lease."],
      tries: ["jsonb not null default '[]'", "The latest tries, oldest first. No part of a response but its status."],
    },
    "primary key (endpoint_id, id)",
  );

  await run(
    db,
    // By endpoint first, so that one endpoint's backlog is never read on behalf of another.
    "create index notices_due on notices (endpoint_id, due_at) where state = 'pending'",
    "create index notices_failed on notices (endpoint_id, id) where state = 'failed'",
    "create index notices_by_message on notices (message_id) where message_id is not null",
    "alter table notices set (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 20000)",
  );
}
