import type { Simulator, SimulatorOptions } from "./types.ts";

export const simulatedTypes: readonly string[] = ["ses", "postmark", "resend", "bird"];

export async function startSimulator(_options: SimulatorOptions): Promise<Simulator> {
  throw new Error("The simulator has no providers yet");
}
