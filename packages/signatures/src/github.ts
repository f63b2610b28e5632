import { hasHexHmac } from "./hex-hmac.ts";
import { refused, unsigned, type Verifier } from "./verdict.ts";

/** Checks `sha256=…` as GitHub signs: an HMAC of the body alone. No time is signed, so a replay passes. */
export function createGithubVerifier(secrets: string[], header = "x-hub-signature-256"): Verifier {
  return (request) => {
    const digest = /^sha256=(.+)$/.exec(request.header(header) ?? "")?.[1];
    if (!digest) return refused(`${header} is missing or does not start with sha256=`);
    return hasHexHmac(secrets, request.body, [digest]) ? { kind: "verified" } : unsigned;
  };
}
