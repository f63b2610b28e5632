import { entryFor, type Reading, readings } from "../readings.ts";

const bySubtype: Record<string, Reading> = {
  OnAccountSuppressionList: readings.listed,
  OnTenantSuppressionList: readings.listed,
  // AWS's guess that the address is bad, and an opt-out from one contact list.
  EmailValidationSuppressed: readings.rejected,
  UnsubscribedRecipient: readings.rejected,
  ContentRejected: readings.blocked,
  AttachmentRejected: readings.blocked,
};

const deadAddress = ["General", "NoEmail", "Suppressed"];
const policyStatus = /(?<![\d.])5\.7\.\d+(?!\.?\d)/;

/** `status` is the enhanced status code, or a text that holds it. A Transient bounce is final: SES has given up. */
export function readBounce(type: unknown, subtype: string | null, status: string | null): Reading {
  const name = subtype ?? "General";
  // 5.7.x is about us or the content. The address may be fine, even when the bounce is called permanent.
  if (name === "General" && policyStatus.test(status ?? "")) return readings.blocked;
  if (type === "Permanent" && deadAddress.includes(name)) return readings.hardBounce;
  return entryFor(bySubtype, name) ?? readings.softBounce;
}
