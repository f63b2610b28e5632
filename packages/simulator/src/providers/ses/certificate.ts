import { createHash, generateKeyPair, type KeyObject } from "node:crypto";
import { promisify } from "node:util";

const DAY_MS = 86_400_000;

export interface SigningKey {
  privateKey: KeyObject;
  /** 32 hex digits that differ for each key, so that no cache confuses two certificates. */
  id: string;
}

// A key takes a few hundred milliseconds to make, so the accounts of one process share it.
const keys = new Map<number, Promise<SigningKey>>();

export function signingKey(bits: number): Promise<SigningKey> {
  const key = keys.get(bits) ?? generate(bits);
  keys.set(bits, key);
  return key;
}

async function generate(modulusLength: number): Promise<SigningKey> {
  const { privateKey, publicKey } = await promisify(generateKeyPair)("rsa", { modulusLength });
  const der = publicKey.export({ type: "spki", format: "der" });
  return { privateKey, id: createHash("sha256").update(der).digest("hex").slice(0, 32) };
}

/** A self-signed X.509 certificate in PEM, for the name that SNS uses. */
export async function certificateFor(key: SigningKey, now: number): Promise<string> {
  // Loaded here, to keep it out of start-up.
  const { pki, md } = (await import("node-forge")).default;
  const privateKey = pki.privateKeyFromPem(String(key.privateKey.export({ type: "pkcs1", format: "pem" })));
  const name = [{ name: "commonName", value: "sns.amazonaws.com" }];
  const certificate = pki.createCertificate();
  certificate.publicKey = pki.setRsaPublicKey(privateKey.n, privateKey.e);
  certificate.serialNumber = `01${key.id}`;
  certificate.validity.notBefore = new Date(now - DAY_MS);
  certificate.validity.notAfter = new Date(now + 365 * DAY_MS);
  certificate.setSubject(name);
  certificate.setIssuer(name);
  certificate.sign(privateKey, md.sha256.create());
  return pki.certificateToPem(certificate);
}
