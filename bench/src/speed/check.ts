import type { Stage } from "./stage.ts";

/** A speed counts only if the work was done. */
export function expectCount(what: string, found: number, wanted: number): void {
  if (found !== wanted) throw new Error(`Expected ${wanted} ${what}, and found ${found}`);
}

/** `from` is a `from` clause. */
export const expectRows = async ({ postgres }: Stage, from: string, wanted: number): Promise<void> =>
  expectCount(`rows in ${from}`, await postgres.count(from), wanted);
