import { asObjects, asText, parseObject } from "../json.ts";
import type { Cause, ProviderError } from "../outcomes.ts";
import type { Answer } from "../transport.ts";

const addressField = /^personalizations\.\d+\.(to|cc|bcc)\.\d+\.email$/;

function causeOf(status: number, words: string, fields: string[]): Cause | undefined {
  if (/credits exceeded|exceeded your messaging limits/i.test(words)) return "quota";
  if (status === 403 && /sender identity/i.test(words)) return "not-here";
  if (status !== 400) return undefined;
  // Any other complaint is about a rule of SendGrid's own.
  return fields.every((field) => addressField.test(field)) ? "bad-message" : "not-here";
}

export function readSendgridError({ status, body }: Answer): ProviderError | undefined {
  const errors = asObjects(parseObject(body).errors).filter(({ message }) => asText(message));
  if (errors.length === 0) return undefined;
  const words = errors.map(({ field, message }) => [field, message].filter(asText).join(": ")).join("; ");
  const fields = errors.map(({ field }) => asText(field) ?? "");
  return { words, cause: causeOf(status, words, fields) };
}
