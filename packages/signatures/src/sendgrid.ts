import { createPublicKey, type KeyObject, verify } from "node:crypto";
import { hour } from "@waybill/core";
import { isRecent, refused, unsigned, type Verifier } from "./verdict.ts";

const headerPrefix = "x-twilio-email-event-webhook-";

/** SendGrid retries for 24 hours, and does not say whether a retry is signed afresh. */
const maxAgeMs = 25 * hour;

/** Reads the verification key as SendGrid shows it: base64 DER, without PEM lines. Anything else gives undefined. */
export function parseSendgridKey(text: string): KeyObject | undefined {
  try {
    const key = createPublicKey({ key: Buffer.from(text, "base64"), format: "der", type: "spki" });
    return key.asymmetricKeyType === "ec" ? key : undefined;
  } catch {
    return undefined;
  }
}

/** Checks an ECDSA signature of the timestamp followed by the body. */
export function createSendgridVerifier(publicKeys: string[]): Verifier {
  const keys = publicKeys.map((text, index) => {
    const key = parseSendgridKey(text);
    if (!key) throw new Error(`webhook secret ${index + 1} is not a SendGrid verification key`);
    return key;
  });
  return (request, now) => {
    const timestamp = request.header(`${headerPrefix}timestamp`);
    const signature = request.header(`${headerPrefix}signature`);
    if (!timestamp || !signature) return refused("it is not signed; switch on signature verification at SendGrid");
    if (!isRecent(timestamp, now, maxAgeMs)) return refused("its timestamp is over 25 hours old, or in the future");
    const bytes = Buffer.concat([Buffer.from(timestamp), request.body]);
    const offered = Buffer.from(signature, "base64");
    return keys.some((key) => verify("sha256", bytes, key, offered)) ? { kind: "verified" } : unsigned;
  };
}
