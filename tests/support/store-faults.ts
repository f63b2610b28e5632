import { sql } from "kysely";

/** Makes the store fail any statement that writes a message with the subject `poison`, after those before it. */
export async function poisonStore(db) {
  await sql`alter table outbound_messages add constraint no_poison check (subject <> 'poison')`.execute(db);
}
