import type { Finding } from "@waybill/core";
import { credentialsFinding, finding, type Probe, probeResult, uncheckedSenders } from "../findings.ts";
import { asObjects, asText, parseJson, parseObject } from "../json.ts";
import { reasonOf, succeeded } from "../outcomes.ts";
import type { Exchange } from "../transport.ts";
import { readSendgridError } from "./errors.ts";

/** GETs a path under /v3. */
export type SendgridGet = (path: string, signal: AbortSignal) => Promise<Exchange>;

const neededEvents = ["processed", "delivered", "deferred", "bounce", "dropped", "spam_report"];

/** Any key may list its own scopes. */
export async function probeSendgrid(get: SendgridGet, signal: AbortSignal): Promise<Probe> {
  const exchange = await get("/scopes", signal);
  const scopes = succeeded(exchange) ? parseObject(exchange.body).scopes : undefined;
  if (Array.isArray(scopes) && !scopes.includes("mail.send")) {
    return { kind: "failed", reason: "has not given this key the Mail Send permission" };
  }
  return probeResult(exchange, readSendgridError, ({ status }) => status === 403);
}

async function senderFinding(get: SendgridGet, name: string, signal: AbortSignal): Promise<Finding> {
  const subject = `sender ${name}`;
  const exchange = await get(`/whitelabel/domains?${new URLSearchParams({ domain: name })}`, signal);
  if (!succeeded(exchange)) return finding(subject, "unchecked", reasonOf(exchange, readSendgridError));
  const domains = asObjects(parseJson(exchange.body)).filter(({ domain }) => asText(domain)?.toLowerCase() === name);
  if (domains.some(({ valid }) => valid === true)) return finding(subject, "ok", "authenticated");
  const state = domains.length > 0 ? "its DNS records are not valid" : "not an authenticated domain";
  return finding(subject, "problem", `${state}, so only addresses verified one by one can send`);
}

async function webhookFinding(get: SendgridGet, publicKeys: string[], signal: AbortSignal): Promise<Finding> {
  const subject = "webhook";
  const exchange = await get("/user/webhooks/event/settings/all", signal);
  if (!succeeded(exchange)) return finding(subject, "unchecked", reasonOf(exchange, readSendgridError));
  const ours = asObjects(parseObject(exchange.body).webhooks).find(
    ({ enabled, public_key }) => enabled === true && publicKeys.includes(asText(public_key) ?? ""),
  );
  if (!ours) return finding(subject, "problem", "no enabled Event Webhook is signed with a key in webhook.secrets");
  const missing = neededEvents.filter((event) => ours[event] !== true);
  if (missing.length > 0) return finding(subject, "warning", `does not post ${missing.join(", ")}`);
  return finding(subject, "ok", "enabled and signed");
}

export async function inspectSendgrid(
  get: SendgridGet,
  publicKeys: string[] | undefined,
  senders: string[],
  signal: AbortSignal,
): Promise<Finding[]> {
  const access = await probeSendgrid(get, signal);
  const findings = [credentialsFinding(access)];
  if (access.kind === "failed") return [...findings, ...uncheckedSenders(senders, "the first call failed")];
  for (const name of senders) findings.push(await senderFinding(get, name, signal));
  if (publicKeys) findings.push(await webhookFinding(get, publicKeys, signal));
  return findings;
}
