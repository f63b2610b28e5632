import type { Db } from "./database/index.ts";

/** Who does something, and when. */
export interface Act {
  actor: string;
  now: number;
}

/** Call it in the transaction of the deed where there is one. `details` must hold no body and no secret. */
export async function recordAudit(db: Db, { actor, now }: Act, action: string, details: object): Promise<number> {
  const { id } = await db
    .insertInto("audit_log")
    .values({ actor, action, details, acted_at: new Date(now) })
    .returning("id")
    .executeTakeFirstOrThrow();
  return id;
}

/** For a deed of many transactions. Its row comes first, so one that is cut short is on record, without a result. */
export async function audited<Result extends object>(
  db: Db,
  act: Act,
  action: string,
  details: object,
  deed: () => Promise<Result>,
): Promise<Result> {
  const id = await recordAudit(db, act, action, details);
  const result = await deed();
  await db
    .updateTable("audit_log")
    .set({ details: { ...details, ...result } })
    .where("id", "=", id)
    .execute();
  return result;
}
