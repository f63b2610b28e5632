import { generateKeyPairSync } from "node:crypto";
import forge from "node-forge";
import { expect, test } from "vitest";
import { startRelay } from "../../test-relay.ts";
import { never, outcomes } from "../../test-support.ts";
import { connectionOptions, schema } from "./settings.ts";

const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" });

function certificateFor(name) {
  const privateKey = forge.pki.privateKeyFromPem(key);
  const certificate = forge.pki.createCertificate();
  certificate.publicKey = forge.pki.setRsaPublicKey(privateKey.n, privateKey.e);
  certificate.validity.notBefore = new Date(Date.now() - 3_600_000);
  certificate.validity.notAfter = new Date(Date.now() + 3_600_000);
  certificate.setSubject([{ name: "commonName", value: name }]);
  certificate.setIssuer([{ name: "commonName", value: name }]);
  certificate.sign(privateKey, forge.md.sha256.create());
  return forge.pki.certificateToPem(certificate);
}

const cert = certificateFor("localhost");
const otherCert = certificateFor("other.example");
const login = { host: "localhost", username: "shop", password: "right-password" };

test.each(["starttls", "implicit"])("%s carries mail to a server whose certificate is trusted", async (tls) => {
  const server = { key, cert, secure: tls === "implicit", authOptional: false };
  const relay = await startRelay({ server, settings: { ...login, tls, ca: cert } });
  expect((await relay.send()).kind).toBe("accepted");
  expect(relay.received).toMatchObject([{ secure: true }]);
});

test.each([
  ["an unknown issuer", { cert }, { tls: "starttls" }, /self.signed/],
  ["an unknown issuer, from the start", { cert, secure: true }, { tls: "implicit" }, /self.signed/],
  ["another host's certificate", { cert: otherCert }, { ca: otherCert }, /does not match/],
  ["no STARTTLS", { cert, disabledCommands: ["STARTTLS"] }, { tls: "starttls" }, /STARTTLS/],
])("a server with %s gets neither the password nor the mail", async (_name, server, settings, reason) => {
  const logins = [];
  const onAuth = (auth, _session, answer) => answer(null, { user: logins.push(auth) });
  const relay = await startRelay({ server: { key, onAuth, ...server }, settings: { ...login, ...settings } });
  expect(await relay.send()).toMatchObject({ ...outcomes.account, reason: expect.stringMatching(reason) });
  expect([logins, relay.received]).toEqual([[], []]);
});

test("a wrong password fails the probe and the send", async () => {
  const relay = await startRelay({ settings: { ...login, password: "wrong-password" } });
  expect(await relay.adapter.probe(never())).toEqual({ kind: "failed", reason: expect.stringContaining("535") });
  expect(await relay.send()).toMatchObject(outcomes.account);
});

const parse = (settings) => schema.safeParse({ name: "relay", type: "smtp", host: "mail.example", ...settings });

test.each([
  [{}, "requireTLS"],
  [{ host: "10.0.0.5", port: 25 }, "requireTLS"],
  [{ host: "127.0.0.1.example" }, "requireTLS"],
  [{ port: 465 }, "secure"],
  [{ host: "localhost" }, "ignoreTLS"],
  [{ host: "::1" }, "ignoreTLS"],
  [{ tls: "none" }, "ignoreTLS"],
])("the settings %j mean %s", (settings, mode) => {
  const options = connectionOptions(parse(settings).data);
  expect(["secure", "requireTLS", "ignoreTLS"].filter((name) => options[name])).toEqual([mode]);
});

test.each([
  ["host", { host: "smtp://mail.example:587" }],
  ["password", { username: "shop" }],
  ["ca", { ca: "/etc/ssl/ca.pem" }],
  ["ca", { ca: cert, tls: "none" }],
  ["base_url", { base_url: "http://127.0.0.1:1" }],
  ["webhook.scheme", { webhook: { scheme: "slack", secrets: [] } }],
  ["webhook.secrets.0", { webhook: { scheme: "github", secrets: ["short"] } }],
])("a bad %s is refused", (path, settings) => {
  expect(parse(settings).error.issues[0].path.join(".")).toBe(path);
});
