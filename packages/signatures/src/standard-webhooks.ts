import {
  createHmac,
  createPrivateKey,
  createPublicKey,
  createSecretKey,
  type KeyObject,
  randomBytes,
  sign,
  timingSafeEqual,
  verify,
} from "node:crypto";
import { second, type WebhookRequest } from "@waybill/core";
import { isRecent, unsigned } from "./verdict.ts";

/** Each Ed25519 check reads the whole body, so a stranger may not ask for any number of them. */
const maxAsymmetricSignatures = 10;

// The DER that turns 32 bare Ed25519 bytes into SPKI and PKCS #8.
const publicKeyPrefix = Buffer.from("302a300506032b6570032100", "hex");
const privateKeyPrefix = Buffer.from("302e020100300506032b657004220420", "hex");

/** Reads `whsec_…` (shared), `whpk_…` (public) or `whsk_…` (private). Anything else gives undefined. */
export function parseWebhookKey(text: string): KeyObject | undefined {
  const [, kind, encoded = ""] = /^(whsec|whpk|whsk)_([A-Za-z0-9+/]+={0,2})$/.exec(text) ?? [];
  const bytes = Buffer.from(encoded, "base64");
  if (kind === "whsec" && bytes.length > 0) return createSecretKey(bytes);
  if (kind === "whpk" && bytes.length === 32) {
    return createPublicKey({ key: Buffer.concat([publicKeyPrefix, bytes]), format: "der", type: "spki" });
  }
  // Some issuers append the public key to the seed.
  if (kind === "whsk" && (bytes.length === 32 || bytes.length === 64)) {
    const key = Buffer.concat([privateKeyPrefix, bytes.subarray(0, 32)]);
    return createPrivateKey({ key, format: "der", type: "pkcs8" });
  }
  return undefined;
}

function parseKeys(secrets: string[]): KeyObject[] {
  return secrets.map((secret, index) => {
    const key = parseWebhookKey(secret);
    if (!key) throw new Error(`webhook secret ${index + 1} is not whsec_, whpk_ or whsk_ followed by a base64 key`);
    return key;
  });
}

/** A new shared secret, for `v1` signatures. */
export const generateWebhookSecret = (): string => `whsec_${randomBytes(32).toString("base64")}`;

/** A new Ed25519 pair, for `v1a` signatures. */
export function generateWebhookKeyPair(): { privateKey: string; publicKey: string } {
  const privateKey = `whsk_${randomBytes(32).toString("base64")}`;
  const spki = createPublicKey(parseWebhookKey(privateKey) as KeyObject).export({ format: "der", type: "spki" });
  return { privateKey, publicKey: `whpk_${spki.subarray(publicKeyPrefix.length).toString("base64")}` };
}

const signedBytes = (id: string, timestamp: string, body: Buffer): Buffer =>
  Buffer.concat([Buffer.from(`${id}.${timestamp}.`), body]);

const hmac = (key: KeyObject, bytes: Buffer): Buffer => createHmac("sha256", key).update(bytes).digest();

export type WebhookSigner = (id: string, body: Buffer, now: number) => Record<string, string>;

/** Gives the three `webhook-*` headers, with one signature for each `whsec_…` or `whsk_…` secret. */
export function createWebhookSigner(secrets: string[]): WebhookSigner {
  const keys = parseKeys(secrets);
  if (keys.some((key) => key.type === "public")) throw new Error("a whpk_ key cannot sign; use its whsk_ key");
  return (id, body, now) => {
    const timestamp = String(Math.floor(now / second));
    const bytes = signedBytes(id, timestamp, body);
    const signatures = keys.map((key) =>
      key.type === "secret"
        ? `v1,${hmac(key, bytes).toString("base64")}`
        : `v1a,${sign(null, bytes, key).toString("base64")}`,
    );
    return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signatures.join(" ") };
  };
}

export type WebhookHeaderPrefix = "webhook-" | "svix-";
export type WebhookVerdict = { kind: "verified"; id: string } | { kind: "refused"; reason: string };
export type WebhookVerifier = (request: WebhookRequest, now: number) => WebhookVerdict;

function signaturesOf(scheme: string, header: string): Buffer[] {
  const entries = header.split(" ").filter((entry) => entry.startsWith(`${scheme},`));
  return entries.map((entry) => Buffer.from(entry.slice(scheme.length + 1), "base64"));
}

function isSignedBy(key: KeyObject, bytes: Buffer, header: string): boolean {
  if (key.type === "secret") {
    const expected = hmac(key, bytes);
    return signaturesOf("v1", header).some((one) => one.length === expected.length && timingSafeEqual(one, expected));
  }
  const offered = signaturesOf("v1a", header);
  return offered.length <= maxAsymmetricSignatures && offered.some((one) => verify(null, bytes, key, one));
}

/** A request passes when any signature fits any secret and its timestamp is within five minutes of `now`. */
export function createWebhookVerifier(secrets: string[], prefix: WebhookHeaderPrefix): WebhookVerifier {
  const keys = parseKeys(secrets);
  return (request, now) => {
    const id = request.header(`${prefix}id`);
    const timestamp = request.header(`${prefix}timestamp`);
    const signatures = request.header(`${prefix}signature`);
    if (!id || !timestamp || !signatures) {
      return { kind: "refused", reason: `${prefix}id, ${prefix}timestamp or ${prefix}signature is missing` };
    }
    if (!isRecent(timestamp, now)) {
      return { kind: "refused", reason: `${prefix}timestamp is not within five minutes of this server's clock` };
    }
    const bytes = signedBytes(id, timestamp, request.body);
    if (keys.some((key) => isSignedBy(key, bytes, signatures))) return { kind: "verified", id };
    return unsigned;
  };
}
