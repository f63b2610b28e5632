import { day, hour, minute, second } from "./clock.ts";

const unitsMs: Record<string, number> = { ms: 1, s: second, m: minute, h: hour, d: day };
export const durationForm = /^(\d{1,12}(?:\.\d{1,9})?) ?(ms|s|m|h|d)$/;

/** A span such as `30s` or `1.5h` in milliseconds, or undefined for any other text. */
export function parseDuration(text: string): number | undefined {
  const [, amount, unit = ""] = durationForm.exec(text) ?? [];
  return amount ? Math.round(Number(amount) * (unitsMs[unit] as number)) : undefined;
}
