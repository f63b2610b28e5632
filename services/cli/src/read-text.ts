import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { UserError } from "./user-error.ts";

/** A UTF-8 file, or standard input for `-`. Other encodings are refused, since a guess would garble text in silence. */
export async function readText(file: string): Promise<string> {
  const bytes = await (file === "-" ? buffer(process.stdin) : readFile(file));
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new UserError(`${file === "-" ? "standard input" : file} is not UTF-8 text; save it as UTF-8`);
  }
}
