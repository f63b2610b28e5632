import { canonicalAddress, mailboxOf, parseMailbox, type SuppressionReason } from "@waybill/core";

/** The cause of a refusal never repeats the cell. */
export function readAddress(cell: string): { address: string } | { cause: string } {
  const text = cell
    .trim()
    // Outlook puts addresses in single quotes, and exports, ours among them, put one before what looks like a formula.
    .replace(/^'(.*)'$|^'(?=[=+\-@])|^mailto:/i, "$1");
  if (text === "") return { cause: "has no address" };
  // Names come unquoted, commas and all. Only one that could hide a second address needs the strict reading.
  const mayHideAnother = text.lastIndexOf("@", text.lastIndexOf("<")) > 0;
  const result = mayHideAnother ? parseMailbox(text) : mailboxOf(canonicalAddress(text));
  if (result.ok) return { address: canonicalAddress(result.mailbox.email) };
  if (text.includes("\ufffd"))
    return { cause: "the address has a character that is not UTF-8; save the file as UTF-8" };
  if (text.indexOf("@") !== text.lastIndexOf("@")) return { cause: "has more than one @; put each address on a line" };
  return { cause: `the address ${result.message}` };
}

export const isAddress = (cell: string | undefined): boolean => !!cell?.includes("@") && "address" in readAddress(cell);

/** So that `Email Address`, `email_address` and `EmailAddress` are one word. */
export const wordOf = (cell: string): string =>
  cell
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

/** Our own words, and those of Postmark, SES and Resend. */
export const reasonWords = new Map<string, SuppressionReason>([
  ["hardbounce", "hard_bounce"],
  ["bounce", "hard_bounce"],
  ["bounced", "hard_bounce"],
  ["complaint", "complaint"],
  ["complained", "complaint"],
  ["spamcomplaint", "complaint"],
  ["spamreport", "complaint"],
  ["providerlist", "provider_list"],
  ["manual", "manual"],
  ["manualsuppression", "manual"],
]);

/** A log of bounces has these among the hard ones. As events they would block nobody, so neither do they here. */
export const harmlessWords = new Map([
  ["softbounce", "a soft bounce"],
  ["transient", "a soft bounce"],
  ["autoresponder", "an auto-reply"],
  ["unsubscribe", "an unsubscribe"],
  ["unsubscribed", "an unsubscribe"],
]);
