import { type Db, prepared } from "./database/index.ts";

const selectCount = prepared<{ count: number }>("select count(*) from outbound_messages where possible_duplicate");

/** Over the whole log. A partial index holds the few that are flagged. */
export async function countPossibleDuplicates(db: Db): Promise<number> {
  const [row] = await selectCount(db);
  return row?.count ?? 0;
}
