import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import {
  createWebhookSigner,
  createWebhookVerifier,
  generateWebhookKeyPair,
  generateWebhookSecret,
} from "./standard-webhooks.ts";

const now = 1798761600_000;
const body = Buffer.from('{"type":"email.delivered","note":"Grüße"}');
const keyBytes = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=";
const secret = `whsec_${keyBytes}`;
const publicKey = "whpk_A6EHv/POEL4dcN0Y50vAmWfk1jCbpQ1fHdyGZBJVMbg=";
const v1 = "v1,5k/FXL5ZxwhKpyqwv5rUyhlWdCRdwlXEgS8Jbu94zc4=";
const v1a = "v1a,ShkebAQTx46Zfj6ouVxi9MpQqAdz/7pnb+SVZYF4eoTTvY9n33oT9x542Q2MiEwEEDABFXZZ3cXEq/J7f20bDQ==";
const headers = { "webhook-id": "msg_vector1", "webhook-timestamp": "1798761600", "webhook-signature": `${v1} ${v1a}` };

function verdictOf(secrets, changes = {}, { at = now, bytes = body, prefix = "webhook-" } = {}) {
  const request = { header: (name) => ({ ...headers, ...changes })[name], body: bytes };
  return createWebhookVerifier(secrets, prefix)(request, at).kind;
}

test("signing gives the known signatures of both schemes", () => {
  expect(createWebhookSigner([secret, `whsk_${keyBytes}`])("msg_vector1", body, now)).toEqual(headers);
});

test("the reference library accepts what we sign with a new secret", () => {
  const fresh = generateWebhookSecret();
  const signed = createWebhookSigner([fresh])("msg_1", body, Date.now());
  expect(new Webhook(fresh).verify(body, signed)).toMatchObject({ note: "Grüße" });
});

test("a new key pair verifies its own signatures only", () => {
  const pair = generateWebhookKeyPair();
  const signed = createWebhookSigner([pair.privateKey])("msg_1", body, now);
  expect(verdictOf([pair.publicKey], signed)).toBe("verified");
  expect(verdictOf([publicKey], signed)).toBe("refused");
});

test.each([secret, publicKey])("any signature may fit any secret: %s", (key) => {
  const signatures = `v9,AAAA v1,short v1a,short ${v1} ${v1a}`;
  expect(verdictOf([generateWebhookSecret(), key], { "webhook-signature": signatures })).toBe("verified");
});

test.each([
  [-301, "refused"],
  [-300, "verified"],
  [300, "verified"],
  [301, "refused"],
])("%i seconds from its timestamp a request is %s", (seconds, kind) => {
  expect(verdictOf([secret], {}, { at: now + seconds * 1000 })).toBe(kind);
});

test.each([
  ["another id", { "webhook-id": "msg_other" }, {}],
  ["another timestamp", { "webhook-timestamp": "1798761601" }, {}],
  ["junk after the timestamp", { "webhook-timestamp": "1798761600x" }, {}],
  ["another body", {}, { bytes: Buffer.concat([body, Buffer.from("\n")]) }],
  ["no signature", { "webhook-signature": undefined }, {}],
  ["empty signatures", { "webhook-signature": "v1, v1a," }, {}],
  ["a pile of Ed25519 signatures", { "webhook-signature": Array(11).fill(v1a).join(" ") }, {}],
  ["headers under another prefix", {}, { prefix: "svix-" }],
])("a request with %s is refused", (_name, changes, options) => {
  expect(verdictOf([secret, publicKey], changes, options)).toBe("refused");
});

test("a public key cannot serve as an HMAC secret", () => {
  const forged = createWebhookSigner([publicKey.replace("whpk_", "whsec_")])("msg_1", body, now);
  expect(verdictOf([publicKey], forged)).toBe("refused");
});

test.each(["whsec_", "whsec_A", "whpk_AAAA", "hunter2"])("the malformed secret %j is refused at once", (key) => {
  expect(() => createWebhookVerifier([key], "webhook-")).toThrow(/^webhook secret 1 is not/);
});
