import { readFileSync } from "node:fs";
import { join } from "node:path";

export const sandboxDir = ".waybill-sandbox";

export const sandboxConfigFile = (dir: string): string => join(dir, "waybill.yaml");
export const sandboxPidFile = (dir: string): string => join(dir, "sandbox.pid");

export function isSandboxRunning(dir: string): boolean {
  try {
    // Signal 0 only asks whether the process exists.
    return process.kill(Number.parseInt(readFileSync(sandboxPidFile(dir), "utf8"), 10), 0);
  } catch {
    return false;
  }
}
