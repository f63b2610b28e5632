import { asObject, asObjects, asText, type Fields, parseObject } from "../json.ts";
import { type Cause, causeOfInvalid, type ProviderError } from "../outcomes.ts";
import { entryFor } from "../readings.ts";
import type { Answer } from "../transport.ts";

/** By name, in lower case and without underscores, as Bird's pages spell them both ways. Others go by status. */
const causes: Record<string, Cause> = {
  recipientdomainnotallowed: "bad-message",
  allrecipientssuppressed: "suppressed",
  domainnotverified: "not-here",
  onboardingrecipientnotallowed: "not-here",
  onboardingsendlimitexceeded: "quota",
  billingerror: "quota",
};

const normalize = (name: unknown): string => (asText(name) ?? "").replaceAll("_", "").toLowerCase();

function causeOf(status: number, error: Fields, words: string): Cause | undefined {
  if (status === 402) return "quota";
  const named = [error.name, error.code, error.type].map((name) => entryFor(causes, normalize(name))).find(Boolean);
  if (named) return named;
  const isInvalid = error.code === "E01001" || normalize(error.name) === "validationerror";
  if (!isInvalid) return undefined;
  return /not[ _]verified|unverified/i.test(words) ? "not-here" : causeOfInvalid(words);
}

export function readBirdError({ status, body }: Answer): ProviderError | undefined {
  const fields = parseObject(body);
  // An older form has no wrapper.
  const error = asObject(fields.error ?? fields);
  const type = asText(error.type);
  // Gateways also write JSON with a "type", but not one of this form.
  if (!type || !/^[a-z_]+$/.test(type)) return undefined;
  const details = asObjects(error.details).map(({ param, message }) => [param, message].filter(asText).join(" "));
  const words = [error.message, error.param, ...details].filter(asText).join("; ");
  return { words: `${words} (${asText(error.name) ?? type})`.trim(), cause: causeOf(status, error, words) };
}
