import { generateKeyPairSync } from "node:crypto";
import { day } from "@waybill/core";
import forge from "node-forge";

/** A self-signed certificate for 127.0.0.1 and its key, in PEM. */
export function loopbackCertificate() {
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" });
  const privateKey = forge.pki.privateKeyFromPem(key);
  const names = [{ name: "commonName", value: "Waybill test" }];
  const draft = Object.assign(forge.pki.createCertificate(), {
    serialNumber: "01",
    publicKey: forge.pki.setRsaPublicKey(privateKey.n, privateKey.e),
    validity: { notBefore: new Date(Date.now() - day), notAfter: new Date(Date.now() + day) },
  });
  draft.setSubject(names);
  draft.setIssuer(names);
  draft.setExtensions([{ name: "subjectAltName", altNames: [{ type: 7, ip: "127.0.0.1" }] }]);
  draft.sign(privateKey, forge.md.sha256.create());
  return { cert: forge.pki.certificateToPem(draft), key };
}
