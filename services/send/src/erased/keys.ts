import { groupCommit } from "@waybill/core";
import { isStoreAway, mayHoldAddress, storedKeys } from "@waybill/store";
import type { Accept } from "../accept.ts";
import type { SendContext } from "../context.ts";

/** Lets a repeat find its idempotency key after an erasure has hashed it. Only a key with an address costs a look. */
export function honourErasedKeys({ db, secret }: SendContext, accept: Accept): Accept {
  const findStored = groupCommit((keys: { app: string; key: string }[]) => storedKeys(db, secret, keys), {
    maxItems: 1000,
    maxBytes: Infinity,
    bytesOf: () => 0,
    isOutage: isStoreAway,
  });

  return (key, submission, idempotencyKey) => {
    if (idempotencyKey === undefined || !mayHoldAddress(idempotencyKey)) return accept(key, submission, idempotencyKey);
    return findStored({ app: key.name, key: idempotencyKey }).then(
      (stored) => accept(key, submission, stored),
      () => ({
        kind: "unavailable",
        message: "The Idempotency-Key could not be checked. Try again with the same one.",
      }),
    );
  };
}
