export { type Fault, faults, isFault } from "./faults.ts";
export { simulatedTypes, startSimulator } from "./simulator.ts";
export type * from "./types.ts";
