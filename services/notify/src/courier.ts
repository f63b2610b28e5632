import { setMaxListeners } from "node:events";
import { minute, second, startDuty } from "@waybill/core";
import { Tasks } from "@waybill/send";
import { type EndpointRow, hasEntitledOwner, leaseNotices, listDueEndpoints, type StoredNotice } from "@waybill/store";
import { timeoutMs } from "./client.ts";
import type { NotifyContext } from "./context.ts";
import { Lane } from "./lane.ts";
import type { Recorder } from "./recorder.ts";

const lookEveryMs = 250;
const leaseMs = timeoutMs + 15 * second;
const longestIdleMs = 5 * minute;
const stopGraceMs = 2 * second;

/** Carries due notices to their endpoints. Any number of processes may, since each leases what it takes. */
export function startCourier(context: NotifyContext, record: Recorder): { stop(): Promise<void> } {
  const { db, queue, clock, log, keys } = context;
  const lanes = new Map<string, Lane>();
  /** The endpoints that may have more due than they had room for. */
  const backlogged = new Set<string>();
  const unreadable = new Set<string>();
  const tasks = new Tasks(log);
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);

  function closeLane(id: string): void {
    // Not waited for: a connection that is still being opened would hold up a shutdown.
    lanes
      .get(id)
      ?.close()
      .catch(() => {});
    lanes.delete(id);
  }

  function roomAt(endpoint: EndpointRow, now: number): number {
    const { id, sealed } = endpoint;
    if (!hasEntitledOwner(keys, endpoint) || unreadable.has(sealed)) return 0;
    if (lanes.get(id)?.sealed !== sealed) {
      closeLane(id);
      try {
        lanes.set(id, new Lane(context, endpoint));
      } catch {
        unreadable.add(sealed);
        log.error({ endpoint: id }, "cannot decrypt an endpoint with this secret; its notices wait");
      }
    }
    return lanes.get(id)?.room(now) ?? 0;
  }

  async function carry(endpoint: EndpointRow, notice: StoredNotice): Promise<void> {
    const startedAt = clock.now();
    const answer = await (lanes.get(endpoint.id) as Lane).post(notice, endpoint.payload, stopping.signal);
    // Our own shutdown is no failure of the endpoint's. The lease brings the notice back.
    if (answer.status === null && stopping.signal.aborted) return;
    const recorded = record({ endpoint, notice, answer, startedAt, endedAt: clock.now() });
    // A failure may rest or disable the endpoint, which the next look must see.
    if (answer.error !== null) await recorded;
    if (backlogged.has(endpoint.id)) duty.wake();
    await recorded;
  }

  const duty = startDuty("post notices", lookEveryMs, context, async () => {
    for (const [id, lane] of lanes) if (lane.idleMs(clock.now()) > longestIdleMs) closeLane(id);
    const due = await listDueEndpoints(db, clock.now());
    const now = clock.now();
    backlogged.clear();
    const counts = new Map<string, number>();
    for (const endpoint of due) {
      backlogged.add(endpoint.id);
      const room = roomAt(endpoint, now);
      if (room > 0) counts.set(endpoint.id, room);
    }
    if (counts.size === 0) return;

    const leased = await leaseNotices(db, counts, now, now + leaseMs);
    for (const endpoint of due) {
      const own = leased.filter(({ endpoint_id }) => endpoint_id === endpoint.id);
      // With room to spare, what comes next can wait for the next look and share its commits.
      if (own.length < (counts.get(endpoint.id) ?? 0)) backlogged.delete(endpoint.id);
      for (const notice of own) tasks.run(carry(endpoint, notice));
    }
  });
  queue.listen("notify", duty.wake);

  return {
    async stop() {
      await duty.stop();
      const grace = setTimeout(() => stopping.abort(), stopGraceMs);
      await tasks.finished();
      clearTimeout(grace);
      for (const id of lanes.keys()) closeLane(id);
    },
  };
}
