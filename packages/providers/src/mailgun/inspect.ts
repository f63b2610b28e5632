import type { Finding } from "@waybill/core";
import { credentialsFinding, finding, type Probe, probeResult, uncheckedSenders } from "../findings.ts";
import { asObject, asText, parseObject } from "../json.ts";
import { reasonOf, succeeded } from "../outcomes.ts";
import type { Exchange } from "../transport.ts";
import { readMailgunError } from "./errors.ts";

/** Makes a call that has no body. */
export type MailgunCall = (method: string, path: string, signal: AbortSignal) => Promise<Exchange>;

const hasStatus = (exchange: Exchange, ...statuses: number[]): boolean =>
  exchange.kind === "answered" && statuses.includes(exchange.status);

/** Also gives the domain's state, if the key may read it. */
export async function probeMailgun(
  call: MailgunCall,
  domain: string,
  signal: AbortSignal,
): Promise<Probe & { state?: string }> {
  const exchange = await call("GET", `/v4/domains/${domain}`, signal);
  // A sending key is refused like a wrong one. Only a good key gets as far as a complaint about an empty send.
  const mayOnlySend =
    hasStatus(exchange, 401, 403) && hasStatus(await call("POST", `/v3/${domain}/messages`, signal), 400);
  if (mayOnlySend) return { kind: "unknown", reason: "lets this key send, but not read" };

  const answer = exchange.kind === "answered" ? parseObject(exchange.body) : {};
  if (/domain not found/i.test(asText(answer.message) ?? "")) {
    return { kind: "failed", reason: `has no domain ${domain} in this region` };
  }
  const { state, is_disabled } = asObject(answer.domain);
  if (is_disabled === true || state === "disabled") return { kind: "failed", reason: `has disabled ${domain}` };
  return { ...probeResult(exchange, readMailgunError), state: asText(state) ?? undefined };
}

async function footerFinding(call: MailgunCall, domain: string, signal: AbortSignal): Promise<Finding> {
  const subject = "unsubscribe footer";
  const exchange = await call("GET", `/v3/domains/${domain}/tracking`, signal);
  if (!succeeded(exchange)) return finding(subject, "unchecked", reasonOf(exchange, readMailgunError));
  const isOn = asObject(asObject(parseObject(exchange.body).tracking).unsubscribe).active === true;
  if (!isOn) return finding(subject, "ok", "off");
  return finding(subject, "problem", "Mailgun adds one to every mail; switch the domain's Unsubscribes setting off");
}

function senderFinding(name: string, domain: string): Finding {
  const isAligned = `.${domain}`.endsWith(`.${name}`) || name.endsWith(`.${domain}`);
  if (isAligned) return finding(`sender ${name}`, "ok", `signed as ${domain}`);
  return finding(`sender ${name}`, "unchecked", `sent through ${domain}, so it may fail DMARC`);
}

export async function inspectMailgun(
  call: MailgunCall,
  domain: string,
  senders: string[],
  signal: AbortSignal,
): Promise<Finding[]> {
  const access = await probeMailgun(call, domain, signal);
  if (access.kind !== "ok") {
    return [credentialsFinding(access), ...uncheckedSenders(senders, "the domain could not be read")];
  }
  return [
    credentialsFinding(access),
    finding(`domain ${domain}`, access.state === "active" ? "ok" : "problem", access.state ?? "in an unknown state"),
    await footerFinding(call, domain, signal),
    ...senders.map((name) => senderFinding(name, domain)),
  ];
}
