import type { Finding, ProbeResult } from "@waybill/core";
import { type ErrorReader, reasonOf, succeeded } from "./outcomes.ts";
import type { Answer, Exchange } from "./transport.ts";

export const finding = (subject: string, verdict: Finding["verdict"], detail: string): Finding => ({
  subject,
  verdict,
  detail,
});

/** Reads a call that sends nothing. `mayOnlySend` knows the answer to a good key that lacks the right to read. */
export function probeResult(
  exchange: Exchange,
  readError: ErrorReader,
  mayOnlySend: (answer: Answer) => boolean = () => false,
): ProbeResult {
  if (succeeded(exchange)) {
    if (exchange.body.trimStart().startsWith("{")) return { kind: "ok" };
    return { kind: "failed", reason: `answered ${exchange.status} with something other than JSON` };
  }
  const provesNothing = exchange.kind === "answered" && ([404, 429].includes(exchange.status) || mayOnlySend(exchange));
  return { kind: provesNothing ? "unknown" : "failed", reason: reasonOf(exchange, readError) };
}

export function credentialsFinding(probe: ProbeResult): Finding {
  if (probe.kind === "ok") return finding("credentials", "ok", "accepted");
  return finding("credentials", probe.kind === "failed" ? "problem" : "unchecked", probe.reason);
}

export const uncheckedSenders = (senders: string[], why: string): Finding[] =>
  senders.map((domain) => finding(`sender ${domain}`, "unchecked", why));
