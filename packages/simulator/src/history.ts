/** A list that forgets its oldest items to stay within a limit. */
export class History<Item> {
  readonly items: Item[] = [];
  /** All items ever added. */
  count = 0;
  readonly #limit: number;
  readonly #onForget: ((item: Item) => void) | undefined;

  constructor(limit: number, onForget?: (item: Item) => void) {
    this.#limit = limit;
    this.#onForget = onForget;
  }

  add(item: Item): void {
    if (this.items.length >= this.#limit) {
      // A tenth at a time, because removing from the front moves the whole array.
      for (const old of this.items.splice(0, Math.ceil(this.#limit / 10))) this.#onForget?.(old);
    }
    this.items.push(item);
    this.count += 1;
  }
}
