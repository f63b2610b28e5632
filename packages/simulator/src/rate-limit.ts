import type { Clock } from "./types.ts";

/** A token bucket that holds one second's allowance. */
export class RateLimit {
  readonly #perSecond: number;
  readonly #capacity: number;
  readonly #clock: Clock;
  #tokens: number;
  #filledAt: number;

  constructor(perSecond: number, clock: Clock) {
    this.#perSecond = perSecond;
    this.#capacity = Math.max(1, perSecond);
    this.#clock = clock;
    this.#tokens = this.#capacity;
    this.#filledAt = clock.now();
  }

  /** Spends the units and returns 0, or spends nothing and returns the milliseconds until it could. */
  spend(units: number): number {
    const now = this.#clock.now();
    this.#tokens = Math.min(this.#capacity, this.#tokens + ((now - this.#filledAt) * this.#perSecond) / 1000);
    this.#filledAt = now;
    // A call larger than the bucket passes when the bucket is full, and leaves a debt.
    const missing = Math.min(units, this.#capacity) - this.#tokens;
    if (missing > 1e-9) return (missing * 1000) / this.#perSecond;
    this.#tokens -= units;
    return 0;
  }
}
