import { setTimeout as delay } from "node:timers/promises";
import { erasedIdOf, second } from "@waybill/core";
import { sql } from "kysely";
import { type Db, prepared } from "../database/index.ts";
import type { Job } from "./job.ts";
import { place } from "./places.ts";
import { noSurroundings, scrub } from "./rewrite.ts";
import { scan } from "./scan.ts";

/** A request looks for the hashed key and then claims the plain one, so both must stand for longer than that takes. */
const overlapMs = 2 * second;

/** Replaces the idempotency keys that name the person by their hashes, and answers how many there were. */
export async function eraseKeys(db: Db, job: Job): Promise<number> {
  const batches: string[] = [];
  let count = 0;
  for await (const rows of scan(db, place.keys, job.address)) {
    const offered = rows
      .filter(({ key }) => scrub(job, key, "identifier", noSurroundings) !== key)
      .map(({ app, key }) => ({ app, key, hashed: erasedIdOf(job.secret, String(key)) }));
    const { rows: found } = await sql<{ message_id: string }>`
      select offered.*, k.message_id, k.fingerprint
      from json_to_recordset(${JSON.stringify(offered)}::json) offered(app text, key text, hashed text)
      join idempotency_keys k using (app, key) join outbound_messages m on m.id = k.message_id
      where m.erased_at is not null or ${job.dryRun}`.execute(db);
    const theirs = found.filter(({ message_id }) => !job.dryRun || job.named.has(message_id));
    count += theirs.length;
    if (theirs.length > 0) batches.push(JSON.stringify(theirs));
  }
  if (job.dryRun || count === 0) return count;

  for (const batch of batches) {
    await sql`
      insert into idempotency_keys (app, key, message_id, fingerprint) select app, hashed, message_id, fingerprint
      from json_to_recordset(${batch}::json) theirs(app text, hashed text, message_id uuid, fingerprint text)
      on conflict do nothing`.execute(db);
  }
  await delay(overlapMs);
  for (const batch of batches) {
    await sql`
      delete from idempotency_keys k using json_to_recordset(${batch}::json) theirs(app text, key text)
      where k.app = theirs.app and k.key = theirs.key`.execute(db);
  }
  return count;
}

const selectStored = prepared<{ app: string; key: string }>(`
  select found.* from unnest($1::text[], $2::text[]) wanted(app, key), lateral (
    select app, key from idempotency_keys where app = wanted.app and key = wanted.key offset 0
  ) found`);

/** For each idempotency key, the hash that an erasure put in its place, or else the key itself. */
export async function storedKeys(db: Db, secret: Buffer, keys: { app: string; key: string }[]): Promise<string[]> {
  const hashes = keys.map(({ key }) => erasedIdOf(secret, key));
  const apps = keys.map(({ app }) => app);
  const erased = new Set((await selectStored(db, apps, hashes)).map(({ app, key }) => `${app} ${key}`));
  return keys.map(({ app, key }, index) => (erased.has(`${app} ${hashes[index]}`) ? (hashes[index] as string) : key));
}
