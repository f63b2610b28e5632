import { pseudonymOf } from "@waybill/core";
import { sql } from "kysely";
import { type Db, prepared, transaction } from "../database/index.ts";
import { checkSecret } from "../secret.ts";

/** Once this returns, every transaction that called `holdOffErasures` has either ended or knows of the erasure. */
export function registerErasure(db: Db, pseudonym: string, now: number): Promise<void> {
  return transaction(db, async (tx) => {
    await sql`select pg_advisory_xact_lock(hashtext('waybill erasures'))`.execute(tx);
    await sql`
      insert into erasures values (${pseudonym}, ${new Date(now)})
      on conflict (pseudonym) do update set erased_at = greatest(erasures.erased_at, excluded.erased_at)`.execute(tx);
  });
}

const selectLatest = prepared<{ latest: Date | null }>("select hold_off_erasures() as latest");

/**
 * Keeps new erasures from beginning until the transaction ends, so that they will find what it writes. Answers the
 * time of the latest, if there was one. Call it before taking any other lock.
 */
export async function holdOffErasures(tx: Db): Promise<number | undefined> {
  const [row] = await selectLatest(tx);
  return row?.latest?.getTime();
}

export interface Erasure {
  pseudonym: string;
  erasedAt: number;
}

const selectErasures = prepared<{ pseudonym: string; erased_at: Date }>(
  "select pseudonym, erased_at from erasures where pseudonym = any($1::text[])",
);

/** Which of these canonical addresses were erased. */
export async function findErasures(db: Db, secret: Buffer, addresses: Iterable<string>): Promise<Map<string, Erasure>> {
  const byPseudonym = new Map([...new Set(addresses)].map((address) => [pseudonymOf(secret, address), address]));
  if (byPseudonym.size === 0) return new Map();
  await checkSecret(db, secret);
  const rows = await selectErasures(db, [...byPseudonym.keys()]);
  return new Map(
    rows.map(({ pseudonym, erased_at }) => [
      byPseudonym.get(pseudonym) as string,
      { pseudonym, erasedAt: erased_at.getTime() },
    ]),
  );
}
