import { hash } from "node:crypto";
import type { Readable } from "node:stream";
import { type Key, type Provider, sendLimits, unfitProviders } from "@waybill/core";
import { ProblemError, readStream } from "@waybill/http";
import type { Accept, Acceptance } from "@waybill/send";
import { Refusal } from "./refusal.ts";
import { inMailTerms, type Translation, translate } from "./translate.ts";

export interface SubmitContext {
  accept: Accept;
  providers: Provider[];
}

export const maxMessageBytes = sendLimits.requestBytes;

function explainUnread(error: unknown): never {
  if (!(error instanceof ProblemError)) throw error;
  if (error.status === 413) throw new Refusal(552, `message: must be at most ${maxMessageBytes} bytes`);
  if (error.status === 503) throw new Refusal(452, "Too many large messages are waiting. Try again.");
  throw new Refusal(451, "The message arrived too slowly, or not whole. Try again.");
}

/** Mail to hidden recipients alone has no To. Where no provider takes that, each gets a message of their own. */
function splitIfNeeded(whole: Translation, providers: Provider[]): Translation[] {
  const { submission, idempotencyKey } = whole;
  const { mail } = submission;
  if (mail.to.length > 0 || unfitProviders(providers, mail).size < providers.length) return [whole];
  return mail.bcc.map((recipient, index) => ({
    submission: { ...submission, mail: { ...mail, to: [recipient], bcc: [] } },
    idempotencyKey:
      idempotencyKey && index > 0
        ? `smtp-${hash("sha256", `${index} ${idempotencyKey}`, "base64url")}`
        : idempotencyKey,
  }));
}

function idOf(acceptance: Acceptance): string {
  if (acceptance.kind === "accepted") return acceptance.id;
  if (acceptance.kind === "unavailable") {
    throw new Refusal(451, "The store did not confirm the message. Try again with the same Message-ID.");
  }
  const { field, message } = inMailTerms(acceptance);
  throw new Refusal(acceptance.kind === "forbidden" ? 550 : 554, `${field}: ${message}`);
}

/** Reads a message and commits it. Gives the text of the 250, or throws a `Refusal`. */
export async function submit(context: SubmitContext, key: Key, envelope: string[], data: Readable): Promise<string> {
  const afterAnswer: (() => void)[] = [];
  try {
    // A client's SIZE is only an estimate, so it does not decide how much of the allowance a message takes.
    const whole = await readStream(data, { limitBytes: maxMessageBytes, afterAnswer })
      .catch(explainUnread)
      .then((message) => translate(message, envelope));
    const ids: string[] = [];
    for (const { submission, idempotencyKey } of splitIfNeeded(whole, context.providers)) {
      ids.push(idOf(await context.accept(key, submission, idempotencyKey)));
    }
    return `OK: queued as ${ids[0]}${ids.length > 1 ? ` and ${ids.length - 1} more` : ""}`;
  } finally {
    for (const callback of afterAnswer) callback();
    // The reply to a refused message has to wait for its end. What is left of it is thrown away.
    data.resume();
  }
}
