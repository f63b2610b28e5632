import { v7 } from "uuid";

let lastTime = 0;
let sequence = 0;
let pool = new Uint8Array();

/** A UUIDv7 for this time. Ids made in one millisecond by one process sort in the order they were made. */
export function newId(now: number): string {
  sequence = now === lastTime ? sequence + 1 : Math.floor(Math.random() * 2 ** 30);
  lastTime = now;
  // Asking the system for 16 bytes at a time would cost more than all the rest.
  if (pool.length === 0) pool = crypto.getRandomValues(new Uint8Array(16 * 256));
  const random = pool.subarray(0, 16);
  pool = pool.subarray(16);
  return v7({ msecs: now, seq: sequence, random });
}

/** Sorts before every id made at or after this time, and after all earlier ones. */
export const firstIdAt = (time: number): string => v7({ msecs: Math.max(0, time), seq: 0, random: new Uint8Array(16) });

export const isId = (text: string): boolean => /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text);
