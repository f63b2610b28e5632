import { readFileSync } from "node:fs";

/** Linux counts CPU time in hundredths of a second, whatever the kernel's own tick. */
const microsecondsPerTick = 10_000;

const read = (pid: number, file: string): string => readFileSync(`/proc/${pid}/${file}`, "utf8");

/** CPU time of a process and of its children, living or ended. */
export function cpuMicroseconds(pid: number): number {
  const stat = read(pid, "stat");
  const [user, system, childrenUser, childrenSystem] = stat.slice(stat.lastIndexOf(")")).split(" ").slice(12, 16);
  let total = (Number(user) + Number(system) + Number(childrenUser) + Number(childrenSystem)) * microsecondsPerTick;
  for (const child of read(pid, `task/${pid}/children`).split(" ").filter(Boolean)) {
    try {
      total += cpuMicroseconds(Number(child));
    } catch {
      // It has just ended, and its time counts as its parent's from now on.
    }
  }
  return total;
}

/** The most resident memory that a process has had. */
export const peakMegabytes = (pid: number): number => Number(/VmHWM:\s*(\d+)/.exec(read(pid, "status"))?.[1]) / 1024;
