import { randomUUID } from "node:crypto";
import { type Clock, describeError, fingerprintOfSecret, type Log, minute, second, startDuty } from "@waybill/core";
import { sql } from "kysely";
import { type Db, StoreSetupError, transaction } from "./database/index.ts";

const heartbeatEveryMs = 10 * second;
const presumedDeadAfterMs = minute;

/** Refuses a secret other than the one that stored data depends on. Answers whether any does. */
export async function checkSecret(db: Db, secret: Buffer): Promise<boolean> {
  const stored = await db.selectFrom("secret_fingerprint").select("fingerprint").executeTakeFirst();
  if (stored && stored.fingerprint !== fingerprintOfSecret(secret)) {
    throw new StoreSetupError(
      "This database depends on a different secret. With this one, Waybill would mail erased people who are " +
        "suppressed, and could not sign outgoing webhooks. Set `secret` to the value that the other processes use, " +
        "or restore data_dir/secret from a backup.",
    );
  }
  return stored !== undefined;
}

const takeTurn = (tx: Db): Promise<unknown> =>
  sql`select pg_advisory_xact_lock(hashtext('waybill secret'))`.execute(tx);

/**
 * Call before storing anything that is hashed or encrypted with the secret. From then on no other secret is accepted.
 * It refuses while a service runs with another, which would not understand what is stored.
 */
export function dependOnSecret(db: Db, secret: Buffer, now: number): Promise<void> {
  const fingerprint = fingerprintOfSecret(secret);
  return transaction(db, async (tx) => {
    await takeTurn(tx);
    if (await checkSecret(tx, secret)) return;
    const other = await tx
      .selectFrom("secret_holders")
      .select("id")
      .where("fingerprint", "<>", fingerprint)
      .where("seen_at", ">", new Date(now - presumedDeadAfterMs))
      .executeTakeFirst();
    if (other) {
      throw new StoreSetupError(
        "A Waybill process on this database runs with a different secret, or did within the last minute. " +
          "Give every process and command the same `secret` setting, restart those that changed, and try again.",
      );
    }
    await tx
      .insertInto("secret_fingerprint")
      .values({ fingerprint, created_at: new Date(now) })
      .execute();
  });
}

/**
 * Refuses to start with the wrong secret, and keeps `dependOnSecret` from settling on another while this service runs.
 * `onWrong` is for a service that was cut off for so long that this happened all the same.
 */
export async function holdSecret(
  context: { db: Db; secret: Buffer; clock: Clock; log: Log },
  onWrong: () => Promise<void> | void = () => {},
): Promise<{ stop(): Promise<void> }> {
  const { db, secret, clock, log } = context;
  const id = randomUUID();

  const announce = (): Promise<void> =>
    transaction(db, async (tx) => {
      await takeTurn(tx);
      await checkSecret(tx, secret);
      const now = clock.now();
      await tx
        .deleteFrom("secret_holders")
        .where((eb) => eb("id", "=", id).or("seen_at", "<=", new Date(now - presumedDeadAfterMs)))
        .execute();
      await tx
        .insertInto("secret_holders")
        .values({ id, fingerprint: fingerprintOfSecret(secret), seen_at: new Date(now) })
        .execute();
    });

  await announce();
  const duty = startDuty("check the secret", heartbeatEveryMs, context, () =>
    announce().catch(async (error: unknown) => {
      if (!(error instanceof StoreSetupError)) throw error;
      log.error({ error: describeError(error) }, "stopped work that needs the secret");
      await onWrong();
    }),
  );
  return {
    async stop() {
      await duty.stop();
      const leaving = db.deleteFrom("secret_holders").where("id", "=", id).execute();
      // With the store away, the row lapses by itself.
      await leaving.catch(() => {});
    },
  };
}
