import type { Clock } from "./types.ts";

export const realTime: Clock = {
  now: () => Date.now(),
  at(time, callback) {
    const timer = setTimeout(callback, time - Date.now());
    return () => clearTimeout(timer);
  },
};

/** A view of a clock whose timers can all be cancelled at once, so that a closed account leaves none behind. */
export class Timers implements Clock {
  readonly #clock: Clock;
  readonly #cancels = new Set<() => void>();
  #closed = false;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  now(): number {
    return this.#clock.now();
  }

  at(time: number, callback: () => void): () => void {
    if (this.#closed) return () => {};
    const cancelTimer = this.#clock.at(time, () => {
      this.#cancels.delete(cancel);
      callback();
    });
    const cancel = (): void => {
      this.#cancels.delete(cancel);
      cancelTimer();
    };
    this.#cancels.add(cancel);
    return cancel;
  }

  close(): void {
    this.#closed = true;
    for (const cancel of this.#cancels) cancel();
  }
}

export function isoTime(time: number): string {
  return new Date(time).toISOString();
}
