import { createHmac } from "node:crypto";

/** What stands in for an erased person's canonical address. Without the secret it cannot be tied to the address. */
export const pseudonymOf = (secret: Buffer, address: string): string =>
  `${createHmac("sha256", secret).update(`address:${address}`).digest("hex").slice(0, 32)}@erased.invalid`;
