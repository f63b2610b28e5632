// Sending needs only the send endpoint. What answers at `base_url` may have no other, and must not be held sick for it.
import type { Adapter, Clock } from "@waybill/core";
import type { Calls } from "./provider-type.ts";

/** An unclear failure counts only where the call is known to exist: at the provider's own address, or once it passed. */
export function optionalProbe(probe: Calls["probe"], atOwnAddress: boolean): Adapter["probe"] {
  let isOffered = atOwnAddress;
  return async (signal) => {
    const result = await probe(signal);
    if (result.kind === "ok") {
      isOffered = true;
      return result;
    }
    return { kind: result.unclear && !isOffered ? "unknown" : result.kind, reason: result.reason };
  };
}

type Batch = NonNullable<Adapter["batch"]>;

/** Takes no new batches during the cool-down that an answer to one asked for. A repeat can still be sent. */
export function optionalBatch(batch: Batch, clock: Clock): Batch {
  let resumeAt = 0;
  return {
    get maxLetters() {
      return clock.now() < resumeAt ? 1 : batch.maxLetters;
    },
    maxBytes: batch.maxBytes,
    async send(letters, options) {
      const outcomes = await batch.send(letters, options);
      const [first] = outcomes;
      if (first?.kind === "unavailable" && first.scope === "batch" && first.coolDownMs) {
        resumeAt = clock.now() + first.coolDownMs;
      }
      return outcomes;
    },
  };
}
