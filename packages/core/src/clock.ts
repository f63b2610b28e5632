/** The only source of time, so that tests can move it. Times are Unix milliseconds. */
export interface Clock {
  now(): number;
  /** Calls back once at `time`, or as soon as possible if that has passed. Returns a function that cancels. */
  at(time: number, callback: () => void): () => void;
}

export const systemClock: Clock = {
  now: Date.now,
  at(time, callback) {
    const timer = setTimeout(callback, Math.max(0, time - Date.now()));
    return () => clearTimeout(timer);
  },
};

export const second = 1000;
export const minute = 60 * second;
export const hour = 60 * minute;
export const day = 24 * hour;

export const iso = (time: number): string => new Date(time).toISOString();

export const sleep = (clock: Clock, ms: number): Promise<void> =>
  new Promise((resolve) => clock.at(clock.now() + ms, resolve));

/** Runs `work` with a signal that fires after `ms`. */
export async function withDeadline<T>(clock: Clock, ms: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const cancel = clock.at(clock.now() + ms, () => controller.abort(new DOMException("deadline", "TimeoutError")));
  try {
    return await work(controller.signal);
  } finally {
    cancel();
  }
}
