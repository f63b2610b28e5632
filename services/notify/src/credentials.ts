import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { day } from "@waybill/core";
import { generateWebhookKeyPair, generateWebhookSecret } from "@waybill/signatures";

export const schemes = ["v1", "v1a"] as const;
export type Scheme = (typeof schemes)[number];

/** All about an endpoint that a dump of the database must not reveal. */
export interface Credentials {
  url: string;
  /** `whsec_…` for v1, `whsk_…` for v1a. */
  key: string;
  /** Set for v1a. */
  publicKey?: string;
  /** Earlier keys, newest first, which go on signing until their time. */
  retiring: { key: string; until: number }[];
}

const overlapMs = day;
/** Each adds a signature to every request. */
export const mostRetiringKeys = 4;

export const schemeOf = ({ publicKey }: Credentials): Scheme => (publicKey ? "v1a" : "v1");

export function newCredentials(url: string, scheme: Scheme): Credentials {
  if (scheme === "v1") return { url, key: generateWebhookSecret(), retiring: [] };
  const { privateKey, publicKey } = generateWebhookKeyPair();
  return { url, key: privateKey, publicKey, retiring: [] };
}

export const retiringKeys = ({ retiring }: Credentials, now: number): Credentials["retiring"] =>
  retiring.filter(({ until }) => until > now);

export function rotated(old: Credentials, scheme: Scheme, keepOld: boolean, now: number): Credentials {
  const retiring = keepOld ? [{ key: old.key, until: now + overlapMs }, ...retiringKeys(old, now)] : [];
  return { ...newCredentials(old.url, scheme), retiring };
}

const cipherName = "aes-256-gcm";
const nonceBytes = 12;
const tagBytes = 16;

/** A key for each endpoint, so that one row's credentials are of no use in another. */
const keyFor = (secret: Buffer, endpointId: string): Buffer =>
  Buffer.from(hkdfSync("sha256", secret, endpointId, "waybill endpoint", 32));

export function seal(secret: Buffer, endpointId: string, credentials: Credentials): string {
  const nonce = randomBytes(nonceBytes);
  const cipher = createCipheriv(cipherName, keyFor(secret, endpointId), nonce);
  const text = Buffer.concat([cipher.update(JSON.stringify(credentials)), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), text]).toString("base64");
}

export function unseal(secret: Buffer, { id, sealed }: { id: string; sealed: string }): Credentials {
  const bytes = Buffer.from(sealed, "base64");
  const nonce = bytes.subarray(0, nonceBytes);
  const decipher = createDecipheriv(cipherName, keyFor(secret, id), nonce, { authTagLength: tagBytes });
  decipher.setAuthTag(bytes.subarray(nonceBytes, nonceBytes + tagBytes));
  const text = Buffer.concat([decipher.update(bytes.subarray(nonceBytes + tagBytes)), decipher.final()]);
  return JSON.parse(text.toString());
}
