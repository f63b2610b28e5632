import { type Duty, type Provider, second, silentTrials, startDuty, storable, withDeadline } from "@waybill/core";
import { allowTrials, claimProbe, type HealthRow, hasAcceptedSince, listHealth } from "@waybill/store";
import type { SendContext } from "../context.ts";
import { probeDelayMs, setHealth } from "./set-health.ts";
import type { Tasks } from "./tasks.ts";

/**
 * A probe can keep failing where sending works, so some failed probes are followed by a trial all the same: about one
 * a minute while no provider is up, and otherwise one in five minutes.
 */
const probesPerBlindTrial = { noneUp: 4, someUp: 20 };

/**
 * Probes with calls that send nothing: a sick provider, to see whether it deserves a trial message, and an idle one,
 * so that a dead standby is known before it is needed.
 */
export function startProber(context: SendContext, tasks: Tasks, stopping: AbortSignal): Duty {
  const { db, queue, clock, failover, providers } = context;

  async function allow(row: HealthRow, trials: number): Promise<void> {
    await allowTrials(db, row, trials);
    if (trials > 0) queue.prompt("send");
  }

  async function probe({ name, adapter }: Provider, row: HealthRow, someUp: boolean): Promise<void> {
    const startedAt = clock.now();
    if (row.health === "silent") return allow(row, silentTrials);
    const isBusy = (): Promise<boolean> => hasAcceptedSince(db, name, startedAt - probeDelayMs("up", 0));
    if (row.health === "up" && (await isBusy())) return;

    const result = await withDeadline(clock, failover.timeoutMs, (signal) => adapter.probe(signal), stopping);
    if (stopping.aborted) return;
    const change = { provider: name, from: [row.health], evidenceAt: startedAt };
    const hasEarnedTrial = row.trials > 0 && row.probes % probesPerBlindTrial.noneUp !== 0;
    if (row.health === "up") {
      // The first probe comes as Waybill starts, when the network or a neighbouring container may not be ready.
      if (result.kind !== "failed" || row.probes === 0 || (await isBusy())) return;
      await setHealth(context, { ...change, to: "down", reason: storable(`failed a probe: ${result.reason}`, 1000) });
    } else if (result.kind === "ok" && hasEarnedTrial) {
      await setHealth(context, { ...change, to: "up", reason: "passed two probes, and no mail came to try it with" });
    } else {
      const isBlindTrialDue = (row.probes + 1) % probesPerBlindTrial[someUp ? "someUp" : "noneUp"] === 0;
      await allow(row, result.kind !== "failed" || isBlindTrialDue ? 1 : 0);
    }
  }

  return startDuty("probe", second / 2, context, async () => {
    const rows = await listHealth(db);
    const someUp = rows.some(
      ({ provider, health }) => health === "up" && providers.some(({ name }) => name === provider),
    );
    for (const row of rows) {
      const provider = providers.find(({ name }) => name === row.provider);
      const now = clock.now();
      if (!provider || row.probe_at.getTime() > now) continue;
      if (await claimProbe(db, row, now + probeDelayMs(row.health, row.probes + 1)))
        tasks.run(probe(provider, row, someUp));
    }
  });
}
