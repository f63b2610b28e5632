import { hasHexHmac } from "./hex-hmac.ts";
import { isRecent, refused, unsigned, type Verifier } from "./verdict.ts";

/** Checks `t=…,v1=…` as Stripe signs: an HMAC of the time, a dot and the body, within five minutes of `now`. */
export function createStripeVerifier(secrets: string[], header = "stripe-signature"): Verifier {
  return (request, now) => {
    const entries = (request.header(header) ?? "").split(",").map((entry) => entry.trim());
    const valuesOf = (key: string): string[] =>
      entries.filter((entry) => entry.startsWith(`${key}=`)).map((entry) => entry.slice(key.length + 1));
    const [timestamp] = valuesOf("t");
    if (!timestamp) return refused(`${header} is missing or has no t=`);
    if (!isRecent(timestamp, now)) return refused(`the time in ${header} is not within five minutes of this server's`);
    const bytes = Buffer.concat([Buffer.from(`${timestamp}.`), request.body]);
    return hasHexHmac(secrets, bytes, valuesOf("v1")) ? { kind: "verified" } : unsigned;
  };
}
