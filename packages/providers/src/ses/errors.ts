import { asText, parseObject } from "../json.ts";
import { type Cause, causeOfInvalid, type ProviderError } from "../outcomes.ts";
import { entryFor } from "../readings.ts";
import type { Answer } from "../transport.ts";

/** Names that are not here, such as those for credentials or a missing configuration set, concern the account. */
const causes: Record<string, Cause> = {
  AccountSuspendedException: "account",
  SendingPausedException: "account",
  MailFromDomainNotVerifiedException: "not-here",
  MessageRejected: "bad-message",
  TooManyRequestsException: "rate",
  ThrottlingException: "rate",
  Throttling: "rate",
  LimitExceededException: "rate",
};

/** These texts quote the signed request, session token included. */
const quotesCredentials = /Signature/;

/** The name may come as `namespace#Name:suffix`. */
export function errorNameOf({ headers, body }: Answer): string | undefined {
  const type = asText(headers["x-amzn-errortype"]) ?? asText(parseObject(body).__type);
  return type?.split(":")[0]?.split("#").pop();
}

function causeOf(name: string, message: string): Cause | undefined {
  if (/daily message quota exceeded/i.test(message)) return "quota";
  // Comes as MessageRejected, yet means an unverified sender or an account in the sandbox.
  if (/email address is not verified/i.test(message)) return "not-here";
  if (name === "BadRequestException") return /configuration set/i.test(message) ? "account" : causeOfInvalid(message);
  return entryFor(causes, name);
}

export function readSesError(answer: Answer): ProviderError | undefined {
  const name = errorNameOf(answer);
  if (!name) return undefined;
  const fields = parseObject(answer.body);
  const message = asText(fields.message) ?? asText(fields.Message) ?? "";
  const quotable = quotesCredentials.test(name) ? message.split(/[.:'\n]/)[0] : message;
  return { words: quotable ? `${quotable} (${name})` : name, cause: causeOf(name, message) };
}
