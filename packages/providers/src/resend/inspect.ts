import type { Finding } from "@waybill/core";
import { credentialsFinding, finding, type Probe, probeResult, uncheckedSenders } from "../findings.ts";
import { asObject, asObjects, asText, type Fields, parseObject } from "../json.ts";
import { reasonOf, succeeded } from "../outcomes.ts";
import type { Exchange } from "../transport.ts";
import type { ResendCall } from "./client.ts";
import { readResendError } from "./errors.ts";

const listDomains = (call: ResendCall, signal: AbortSignal): Promise<Exchange> =>
  call((client) => client.get("/domains?limit=100", { signal }));

const accessOf = (exchange: Exchange): Probe =>
  probeResult(exchange, readResendError, ({ body }) =>
    ["restricted_api_key", "invalid_permission"].includes(asText(parseObject(body).name) ?? ""),
  );

export const probeResend = async (call: ResendCall, signal: AbortSignal): Promise<Probe> =>
  accessOf(await listDomains(call, signal));

function senderFinding(name: string, page: Fields): Finding {
  const subject = `sender ${name}`;
  const domain = asObjects(page.data).find((one) => asText(one.name)?.toLowerCase() === name);
  if (!domain && page.has_more === true) return finding(subject, "unchecked", "not among the first 100 domains");
  if (!domain) return finding(subject, "problem", "not a domain of this account; add and verify it");
  if (asObject(domain.capabilities).sending === "disabled") return finding(subject, "problem", "sending is disabled");
  const status = asText(domain.status) ?? "unknown";
  if (status !== "verified") {
    return finding(subject, status.startsWith("partially_") ? "warning" : "problem", `its status is ${status}`);
  }
  if (domain.open_tracking === true || domain.click_tracking === true) {
    return finding(subject, "warning", "verified, but it tracks opens or clicks, so HTML bodies are altered");
  }
  return finding(subject, "ok", "verified");
}

async function quotaFinding(call: ResendCall, signal: AbortSignal): Promise<Finding> {
  const exchange = await call((client) => client.usage.get({ signal }));
  if (!succeeded(exchange)) return finding("quota", "unchecked", reasonOf(exchange, readResendError));
  const emails = asObject(parseObject(exchange.body).emails);
  const uses: string[] = [];
  for (const period of ["daily", "monthly"]) {
    const { used, limit } = asObject(emails[period]);
    if (typeof used !== "number" || typeof limit !== "number") continue;
    if (used >= limit) return finding("quota", "problem", `has used its ${period} quota of ${limit}`);
    uses.push(`${used} of ${limit} ${period}`);
  }
  return uses.length > 0 ? finding("quota", "ok", uses.join(", ")) : finding("quota", "unchecked", "gave no quota");
}

export async function inspectResend(call: ResendCall, senders: string[], signal: AbortSignal): Promise<Finding[]> {
  const exchange = await listDomains(call, signal);
  const credentials = credentialsFinding(accessOf(exchange));
  if (!succeeded(exchange)) {
    return [credentials, ...uncheckedSenders(senders, "could not list domains, which takes a full-access key")];
  }
  const page = parseObject(exchange.body);
  return [credentials, await quotaFinding(call, signal), ...senders.map((name) => senderFinding(name, page))];
}
