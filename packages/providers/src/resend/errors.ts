import { asText, parseObject } from "../json.ts";
import { type Cause, causeOfInvalid, type ProviderError } from "../outcomes.ts";
import { entryFor } from "../readings.ts";
import type { Answer } from "../transport.ts";

/** Names that are not here, such as those for keys and permissions, are read by their status. */
const causes: Record<string, Cause> = {
  invalid_from_address: "bad-message",
  missing_required_field: "bad-message",
  missing_required_parameter: "bad-message",
  invalid_parameter: "bad-message",
  invalid_attachment: "bad-message",
  invalid_access: "account",
  invalid_region: "account",
  // These share status 429 with the rate limit.
  daily_quota_exceeded: "quota",
  monthly_quota_exceeded: "quota",
  // One request was flagged, which says nothing of the next.
  security_error: "not-here",
  resource_locked: "doubt",
  resource_in_use: "doubt",
};

/** `validation_error` also stands for a bad key and an unverified sender. */
function causeOfValidationError(status: number, message: string): Cause {
  if (status === 401 || /api key/i.test(message)) return "account";
  return status === 403 ? "not-here" : causeOfInvalid(message);
}

export function readResendError({ status, body }: Answer): ProviderError | undefined {
  const fields = parseObject(body);
  const name = asText(fields.name);
  if (!name) return undefined;
  const message = asText(fields.message) ?? "";
  const cause = name === "validation_error" ? causeOfValidationError(status, message) : entryFor(causes, name);
  return { words: `${message} (${name})`.trim(), cause };
}
