import type { Finding } from "@waybill/core";
import { credentialsFinding, finding, type Probe, probeResult, uncheckedSenders } from "../findings.ts";
import { asObject, asObjects, asText, parseObject } from "../json.ts";
import { reasonOf, succeeded } from "../outcomes.ts";
import type { Exchange } from "../transport.ts";
import { readBirdError } from "./errors.ts";

/** GETs a path under /v1/email. */
export type BirdGet = (path: string, query: Record<string, string>, signal: AbortSignal) => Promise<Exchange>;

export async function probeBird(get: BirdGet, signal: AbortSignal): Promise<Probe> {
  return probeResult(await get("/messages", { limit: "1" }, signal), readBirdError, ({ status }) => status === 403);
}

async function senderFinding(get: BirdGet, name: string, signal: AbortSignal): Promise<Finding> {
  const subject = `sender ${name}`;
  const exchange = await get("/domains", { name, limit: "100" }, signal);
  if (!succeeded(exchange)) return finding(subject, "unchecked", reasonOf(exchange, readBirdError));
  // The filter matches any part of a name.
  const domain = asObjects(parseObject(exchange.body).data).find((one) => asText(one.domain)?.toLowerCase() === name);
  if (!domain) return finding(subject, "problem", "not a domain of this workspace; add and verify it");
  const status = asText(asObject(asObject(domain.capabilities).sending).status) ?? "unknown";
  if (status === "verified") return finding(subject, "ok", "verified");
  if (status === "warning") return finding(subject, "warning", "a DNS record no longer matches; sending will stop");
  return finding(subject, "problem", `its sending status is ${status}`);
}

export async function inspectBird(get: BirdGet, senders: string[], signal: AbortSignal): Promise<Finding[]> {
  const access = await probeBird(get, signal);
  const findings = [credentialsFinding(access)];
  if (access.kind === "failed") return [...findings, ...uncheckedSenders(senders, "the first call failed")];
  findings.push(finding("quota", "unchecked", "Waybill cannot read the plan's quota or onboarding limits"));
  for (const name of senders) findings.push(await senderFinding(get, name, signal));
  return findings;
}
