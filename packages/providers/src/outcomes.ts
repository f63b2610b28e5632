import { hour, minute, type SendOutcome, second } from "@waybill/core";
import { asText } from "./json.ts";
import type { Answer, Exchange } from "./transport.ts";

/** What an error means. The error tables map each provider's own codes to these. */
export type Cause =
  /** The message is bad anywhere. */
  | "bad-message"
  /** Every recipient is on the provider's suppression list. */
  | "suppressed"
  /** This provider will not take this sender or this message. */
  | "not-here"
  /** Credentials, configuration, a paused account or maintenance. */
  | "account"
  | "quota"
  | "rate"
  | "doubt";

/** An error in the provider's own format. Without a `cause`, the status decides. */
export interface ProviderError {
  words: string;
  cause?: Cause;
}

/** Gives undefined for a body that is not the provider's own, such as a proxy's page. */
export type ErrorReader = (answer: Answer) => ProviderError | undefined;

/** No provider says when a quota returns; an upgrade can bring it back at any time. */
const quotaCoolDownMs = 15 * minute;

export const succeeded = (exchange: Exchange): exchange is Answer & { status: 200 | 201 | 202 } =>
  exchange.kind === "answered" && exchange.status >= 200 && exchange.status < 300;

/** The server does not offer this call, which says nothing of its others. */
export const lacksEndpoint = ({ status }: Answer): boolean => [404, 405, 501].includes(status);

/** Whether the provider itself says that the account cannot send, whatever is asked of it. */
export function blamesAccount(answer: Answer, readError: ErrorReader): boolean {
  const error = readError(answer);
  if (!error) return false;
  if (error.cause && answer.status < 500) return error.cause === "account" || error.cause === "quota";
  return [401, 403, 503].includes(answer.status);
}

/** A 2xx counts only with an id: anything in between may answer 200. */
export function acceptedAs(id: unknown): SendOutcome {
  const providerMessageId = asText(id);
  if (providerMessageId) return { kind: "accepted", providerMessageId };
  return { kind: "uncertain", reason: "answered with success but no message id" };
}

export function outcomeOf(cause: Cause, reason: string, retryAfterMs?: number): SendOutcome {
  switch (cause) {
    case "bad-message":
      return { kind: "refused", reason };
    case "suppressed":
      return { kind: "refused", reason, suppressed: true };
    case "not-here":
      return { kind: "unavailable", reason, scope: "message" };
    case "account":
      return { kind: "unavailable", reason, scope: "provider" };
    case "quota":
      return { kind: "unavailable", reason, scope: "provider", coolDownMs: quotaCoolDownMs };
    case "rate":
      return { kind: "throttled", reason, retryAfterMs };
    case "doubt":
      return { kind: "uncertain", reason };
  }
}

function causeOf(status: number, error: ProviderError | undefined): Cause {
  // Whatever its body says, a server error may follow acceptance. Only the provider's own 503 is read as "not taken".
  if (status >= 500) return status === 503 && error ? "account" : "doubt";
  // 303 points to the result of a request that ran, and 409 means that another with this key did.
  if (status === 303 || status === 408 || status === 409) return "doubt";
  if (error?.cause) return error.cause;
  if (status === 425 || status === 429) return "rate";
  if (status === 413 || status === 422) return "not-here";
  return "account";
}

function retryAfterMsOf({ headers }: Answer): number | undefined {
  const value = asText(headers["retry-after"]) ?? asText(headers["ratelimit-reset"]) ?? "";
  const resetAt = value ? Date.parse(value) : Number(headers["x-ratelimit-reset"]) * second;
  // A time is read against the server's own clock, which may differ from ours.
  const ms = /^\d+(\.\d+)?$/.test(value) ? Number(value) * second : resetAt - Date.parse(asText(headers.date) ?? "");
  return ms >= 0 ? Math.min(ms, hour) : undefined;
}

/** What went wrong, as a clause that follows the provider's name. */
export function reasonOf(exchange: Exchange, readError: ErrorReader): string {
  if (exchange.kind !== "answered") return exchange.reason;
  const words = readError(exchange)?.words;
  return words ? `answered ${exchange.status}: ${words}` : `answered ${exchange.status}`;
}

/** The outcome of a send that did not get a 2xx. */
export function failureOf(exchange: Exchange, readError: ErrorReader): SendOutcome {
  const reason = reasonOf(exchange, readError);
  if (exchange.kind !== "answered") return outcomeOf(exchange.kind === "unsent" ? "account" : "doubt", reason);
  return outcomeOf(causeOf(exchange.status, readError(exchange)), reason, retryAfterMsOf(exchange));
}

/** One outcome for each of `count` letters, from a batch call whose 2xx lists `items` in request order. */
export function batchOutcomes(
  exchange: Exchange,
  count: number,
  readError: ErrorReader,
  readItems: (answer: Answer) => SendOutcome[],
): SendOutcome[] {
  const forAll = (outcome: SendOutcome): SendOutcome[] => Array<SendOutcome>(count).fill(outcome);
  if (succeeded(exchange)) {
    const items = readItems(exchange);
    if (items.length === count) return items;
    return forAll({ kind: "uncertain", reason: "answered with success but not one result for each message" });
  }
  const failure = failureOf(exchange, readError);
  if (exchange.kind !== "answered") return forAll(failure);
  const singly = { kind: "unavailable", scope: "batch", reason: reasonOf(exchange, readError) } as const;
  if (lacksEndpoint(exchange)) return forAll(singly);
  // The answer does not say which member is at fault, or whether it is the call itself, so it condemns none.
  const mayPassSingly =
    failure.kind === "refused" || (failure.kind === "unavailable" && !blamesAccount(exchange, readError));
  return forAll(mayPassSingly ? singly : failure);
}

const ownRule =
  /\b(headers?|tags?|metadata|attachments?|extensions?|file ?(name|type)s?|content[ _-]?types?|size|length|limits?|maximum|at most|exceed\w*|too (long|large|big|many))\b/i;

/** Providers use one code for mail that is bad anywhere and for mail past their own limits. Only the words differ. */
export function causeOfInvalid(words: string): Cause {
  const withoutAddresses = words.split(/\s+/, 100).filter((word) => !word.includes("@"));
  return ownRule.test(withoutAddresses.join(" ")) ? "not-here" : "bad-message";
}
