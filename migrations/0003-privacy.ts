import { createTable, run, type Schema } from "./ddl.ts";

export async function up(db: Schema): Promise<void> {
  await createTable(db, "erasures", "One row per person who was erased.", {
    pseudonym: ["text primary key", "The keyed hash that stands in for their address."],
    erased_at: ["timestamptz not null", "When the latest erasure of this address began."],
  });

  await createTable(db, "secret_fingerprint", "One row, once stored data depends on the secret setting.", {
    fingerprint: ["text primary key", "Tells that secret from others, and does not reveal it."],
    created_at: ["timestamptz not null", "Since when."],
  });

  await createTable(db, "secret_holders", "One row per running service, so that differing secrets are noticed.", {
    id: ["uuid primary key", "Made when the service started."],
    fingerprint: ["text not null", "Of its secret."],
    seen_at: ["timestamptz not null", "Its latest sign of life."],
  });

  await createTable(db, "purge_cursor", "One row: how far the purge of bodies has come.", {
    message_id: ["uuid primary key", "Every body up to this one is gone, or listed in spared_bodies."],
  });

  await createTable(db, "spared_bodies", "One row per body that the purge passed over and must come back to.", {
    message_id: ["uuid primary key", "outbound_messages.id."],
    counted_from: ["timestamptz not null", "When the message was finished, or was last seen unfinished."],
  });

  await run(
    db,
    "create index erasures_by_time on erasures (erased_at)",
    "create index suppressions_erased on suppressions (address) where address like '%@erased.invalid'",
    "create index spared_bodies_by_time on spared_bodies (counted_from)",
    "insert into purge_cursor values ('00000000-0000-0000-0000-000000000000')",
    // A function, because its second statement sees what was committed while the first one waited.
    `create function hold_off_erasures() returns timestamptz volatile language plpgsql as $$ begin
       perform pg_advisory_xact_lock_shared(hashtext('waybill erasures'));
       return (select max(erased_at) from erasures);
     end $$`,
  );
}
