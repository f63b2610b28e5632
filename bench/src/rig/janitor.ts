// A process of its own that outlives the rig, so that even a rig killed with SIGKILL leaves nothing behind.
import { rmSync } from "node:fs";

export interface Leftovers {
  processes: { pid: number; signal: NodeJS.Signals }[];
  folders: string[];
}

let leftovers: Leftovers = { processes: [], folders: [] };

process.on("message", (latest: Leftovers) => {
  leftovers = latest;
});

process.on("disconnect", () => {
  for (const { pid, signal } of leftovers.processes) {
    try {
      process.kill(pid, signal);
    } catch {
      // It ended together with the rig.
    }
  }
  for (const folder of leftovers.folders) rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
});

process.send?.("ready");
