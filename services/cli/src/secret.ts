import { randomBytes, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { link, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, UserError } from "./user-error.ts";

export const freshSecret = (): string => randomBytes(32).toString("hex");

/** A link appears whole or not at all and never replaces a file, so processes that start together agree. */
async function createOnce(file: string): Promise<void> {
  const draft = `${file}.${randomUUID()}`;
  await writeFile(draft, `${freshSecret()}\n`, { mode: 0o600, flush: true });
  try {
    await link(draft, file);
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  } finally {
    await rm(draft);
  }
}

/** The configured secret, or else the one in `data_dir`, created on first use. Either may be copied to the other. */
export async function loadSecret(config: { secret?: string; data_dir: string }): Promise<Buffer> {
  if (config.secret) return Buffer.from(config.secret);
  const file = join(config.data_dir, "secret");
  if (!existsSync(file)) {
    await mkdir(config.data_dir, { recursive: true, mode: 0o700 });
    await createOnce(file);
  }
  const secret = (await readFile(file, "utf8")).trim();
  if (!secret) throw new UserError(`${file} is empty; restore it from a backup, or set \`secret\``);
  return Buffer.from(secret);
}
