import type { Db } from "./database/index.ts";

/** Who does something, and when. */
export interface Act {
  actor: string;
  now: number;
}

/** Call it in the transaction of the deed where there is one. `details` must hold no body and no secret. */
export async function recordAudit(db: Db, { actor, now }: Act, action: string, details: object): Promise<void> {
  await db
    .insertInto("audit_log")
    .values({ actor, action, details, acted_at: new Date(now) })
    .execute();
}
