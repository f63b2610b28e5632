import { type Accepted, insistOn, percentile, type Rig, type RigOptions } from "../../rig/index.ts";

export interface Timing {
  what: string;
  measured: string;
  /** Absent where only the figure is of interest. */
  target?: { text: string; met: boolean };
}

export interface Scenario {
  accounts: RigOptions["accounts"];
  measure(rig: Rig): Promise<Timing[]>;
}

export const primary = { name: "primary", type: "ses", snsKeyBits: 1024 } as const;
export const standby = { name: "standby", type: "postmark" } as const;

export const mailFor = (number: number, fields: object = {}): object => ({
  from: "Shop <hello@shop.example>",
  to: `user${number}@customer.example`,
  subject: `Order ${number}`,
  text: "It is on its way.",
  ...fields,
});

export const atMost = (valueMs: number, limitMs: number): Timing["target"] => ({
  text: `${limitMs} ms`,
  met: valueMs <= limitMs,
});

export const spreadOf = (valuesMs: number[]): string =>
  `p50 ${percentile(valuesMs, 0.5)} ms, p99 ${percentile(valuesMs, 0.99)} ms, max ${percentile(valuesMs, 1)} ms (n = ${valuesMs.length})`;

/** Waits until a provider has taken each of these messages, and gives the times, in the same order. */
export async function arrivalsOf({ simulator }: Rig, messages: { id: string }[]): Promise<number[]> {
  let times: (number | undefined)[] = [];
  await insistOn("the mail to reach a provider", () => {
    const copies = simulator.accounts.flatMap((account) => account.copies).toSorted((a, b) => b.takenAt - a.takenAt);
    const firstTaken = new Map(copies.map(({ waybillId, takenAt }) => [waybillId, takenAt]));
    times = messages.map(({ id }) => firstTaken.get(id));
    return !times.includes(undefined);
  });
  return times as number[];
}

/** How long each message took from its 202 to a provider. */
export async function waitsOf(rig: Rig, messages: Accepted[]): Promise<number[]> {
  const arrivals = await arrivalsOf(rig, messages);
  return messages.map(({ acceptedAt }, index) => (arrivals[index] as number) - acceptedAt);
}
