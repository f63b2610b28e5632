import { setTimeout as sleep } from "node:timers/promises";

/** Answers whether `check` came true in time. */
export async function waitFor(
  check: () => boolean | Promise<boolean>,
  timeoutMs: number,
  everyMs = 50,
): Promise<boolean> {
  const deadline = Date.now() + timeoutMs;
  while (!(await check())) {
    if (Date.now() >= deadline) return false;
    await sleep(everyMs);
  }
  return true;
}

/** Waits for a state without which the run would mean nothing. */
export async function insistOn(
  what: string,
  check: () => boolean | Promise<boolean>,
  timeoutMs = 120_000,
  everyMs = 100,
): Promise<void> {
  if (!(await waitFor(check, timeoutMs, everyMs))) throw new Error(`Gave up waiting for ${what}`);
}
