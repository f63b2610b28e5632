import { canonicalAddress, type Declined, type SendOutcome } from "@waybill/core";
import type { SMTPError } from "nodemailer/lib/smtp-connection";
import { type Cause, outcomeOf } from "../outcomes.ts";
import { redact } from "../redact.ts";
import { isPermanent, objectsToUs, type Transaction, wordsOf } from "./session.ts";

/** What went wrong, as a clause that follows the provider's name. */
export function reasonOf({ response, command, code, message }: SMTPError): string {
  if (response) return command && command !== "CONN" ? `answered ${command}: ${response}` : `answered ${response}`;
  return code ? `failed: ${message}` : message;
}

/** The enhanced status of RFC 3463, such as 5.1.1. */
const statusOf = ({ response = "" }: SMTPError): string | undefined =>
  /^\d{3}[ -]#?([45]\.\d{1,3}\.\d{1,3})\b/.exec(response)?.[1];

/** Servers also answer RCPT TO with their objections to the sender or to us, and another provider may have none. */
function blamesAddress(error: SMTPError): boolean {
  if (objectsToUs(error) || /\b(sender|auth\w*|spam\w*|block\w*)\b/i.test(wordsOf(error))) return false;
  const status = statusOf(error);
  if (status) return /^5\.(1\.([0-46]|10)|2\.[012])$/.test(status);
  return [501, 550, 551, 553].includes(error.responseCode ?? 0);
}

const spentQuota = /\b5\.4\.5\b|\b(daily|monthly|sending)\b.{0,30}\b(quota|limit)|credits exceeded/i;
const tooFast = /\brate\b|throttl|slow down|too (fast|much mail|many (messages|connections))/i;

/** For a failure that left the mail certainly untaken. */
function causeOf(error: SMTPError, rejections: SMTPError[], recipientCount: number): Cause {
  const { command, responseCode = 0 } = error;
  const aboutRecipients = command === "RCPT TO";
  if (aboutRecipients && rejections.length === recipientCount && rejections.every(blamesAddress)) return "bad-message";
  // What it says of a mailbox, or of some recipients only, is not about our account.
  const aboutSome = aboutRecipients && (rejections.length < recipientCount || /^.\.2\./.test(statusOf(error) ?? ""));
  if (aboutSome && responseCode !== 421) return "not-here";

  const words = wordsOf(error);
  if (spentQuota.test(words) && !/\brate\b/i.test(words)) return "quota";
  if (!isPermanent(error) && tooFast.test(words)) return "rate";
  if ([421, 530, 535].includes(responseCode)) return "account";
  if (aboutRecipients) return "not-here";
  // Nodemailer itself stops a mail that is larger than the server has announced.
  const isTooLarge = error.code === "EMESSAGE" && command === "MAIL FROM";
  const refusesThisMail = isPermanent(error) && (command === "MAIL FROM" || command === "DATA");
  return isTooLarge || refusesThisMail ? "not-here" : "account";
}

/** A 4xx or 5xx to the data means that it was not taken, except 421, which a server that stops may send at any time. */
const refusesData = ({ command, responseCode = 0 }: SMTPError): boolean =>
  command === "DATA" && responseCode >= 400 && responseCode < 600 && responseCode !== 421;

const toDeclined = (rejection: SMTPError): Declined => ({
  address: canonicalAddress(rejection.recipient ?? ""),
  reason: redact(reasonOf(rejection), []),
  suppressed: false,
});

/** The id under which the server's own log has the mail, as Postfix and Exim give it. */
const queueIdIn = (reply: string): string | null => /\b(?:queued as |id=)([\w.-]+)/i.exec(reply)?.[1] ?? null;

export function outcomeOfTransaction(transaction: Transaction, recipientCount: number): SendOutcome {
  const { rejections } = transaction;
  const declined = rejections.length > 0 ? { declined: rejections.map(toDeclined) } : undefined;
  if (transaction.kind === "taken") {
    return { kind: "accepted", providerMessageId: queueIdIn(transaction.reply), ...declined };
  }
  const { error, dataEnded } = transaction;
  if (dataEnded && !refusesData(error)) {
    return { kind: "uncertain", reason: `was sent the whole mail, then ${reasonOf(error)}`, ...declined };
  }
  return outcomeOf(causeOf(error, rejections, recipientCount), reasonOf(error));
}
