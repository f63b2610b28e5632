export interface GroupOptions<Item> {
  maxItems: number;
  maxBytes: number;
  bytesOf(item: Item): number;
  /** Whether an error concerns the store as a whole rather than some item. */
  isOutage(error: unknown): boolean;
}

interface Waiting<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/**
 * Writes whatever arrived during the previous write as one group, with no timer: a lone item waits for nothing, and
 * under load the cost of a commit is shared. `write` is atomic and answers one result per item.
 *
 * A group that fails is halved until the bad item stands alone. An outage fails everything that waits, at once.
 */
export function groupCommit<Item, Result>(
  write: (items: Item[]) => Promise<Result[]>,
  options: GroupOptions<Item>,
): (item: Item) => Promise<Result> {
  const waiting: Waiting<Item, Result>[] = [];
  let draining = false;

  function takeGroup(): Waiting<Item, Result>[] {
    let count = 0;
    let bytes = 0;
    for (const { item } of waiting) {
      bytes += options.bytesOf(item);
      if (count > 0 && (count === options.maxItems || bytes > options.maxBytes)) break;
      count++;
    }
    return waiting.splice(0, count);
  }

  async function commit(group: Waiting<Item, Result>[]): Promise<void> {
    try {
      const results = await write(group.map(({ item }) => item));
      for (const [index, { resolve }] of group.entries()) resolve(results[index] as Result);
    } catch (error) {
      if (options.isOutage(error)) group.push(...waiting.splice(0));
      else if (group.length > 1) {
        await commit(group.slice(0, group.length >> 1));
        return commit(group.slice(group.length >> 1));
      }
      for (const { reject } of group) reject(error);
    }
  }

  async function drain(): Promise<void> {
    while (waiting.length > 0) await commit(takeGroup());
    draining = false;
  }

  return (item) =>
    new Promise((resolve, reject) => {
      waiting.push({ item, resolve, reject });
      if (draining) return;
      draining = true;
      // Lets the other requests that this turn of the event loop has read join in.
      setImmediate(drain);
    });
}
