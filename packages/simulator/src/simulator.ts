import { randomUUID } from "node:crypto";
import type { RunningAccount } from "./account.ts";
import { realTime } from "./clock.ts";
import { providers } from "./providers/registry.ts";
import type { Simulator, SimulatorOptions } from "./types.ts";

export const simulatedTypes: readonly string[] = [...providers.keys()];

/** Starts each account on a loopback port of its own. */
export async function startSimulator(options: SimulatorOptions): Promise<Simulator> {
  const seed = String(options.seed ?? randomUUID());
  const accounts: RunningAccount[] = [];
  const close = async (): Promise<void> => {
    await Promise.all(accounts.map((account) => account.close()));
  };

  try {
    for (const account of options.accounts) {
      const start = providers.get(account.type);
      if (!start) throw new Error(`Cannot simulate "${account.type}". Use: ${simulatedTypes.join(", ")}`);
      if (accounts.some(({ name }) => name === account.name))
        throw new Error(`Two accounts are named "${account.name}"`);
      accounts.push(await start(account, options.clock ?? realTime, seed));
    }
  } catch (error) {
    await close();
    throw error;
  }

  return {
    accounts,
    account(name) {
      const found = accounts.find((account) => account.name === name);
      if (found) return found;
      throw new Error(`No simulated account "${name}". Use: ${accounts.map((account) => account.name).join(", ")}`);
    },
    postWebhooksTo(intakeBaseUrl) {
      const base = intakeBaseUrl.replace(/\/$/, "");
      for (const account of accounts) account.postWebhooksTo(`${base}/webhooks/${encodeURIComponent(account.name)}`);
    },
    pendingWebhooks: () => accounts.reduce((sum, account) => sum + account.pendingWebhooks(), 0),
    close,
  };
}
