import { asText, parseObject } from "../json.ts";
import type { Cause, ProviderError } from "../outcomes.ts";
import type { Answer } from "../transport.ts";

function causeOf(status: number, message: string): Cause | undefined {
  if (status === 400 && /^'?to'? parameter is not a valid address/i.test(message)) return "bad-message";
  // The text names the domain, which may hold any word.
  const words = message.replace(/\S+\.\S+/g, "");
  if (/\b(daily|monthly)\b.{0,30}\blimit|per (day|month)/i.test(words)) return "quota";
  if (/try again after|probation/i.test(words)) return "rate";
  if (status === 402) return "quota";
  if (/disabled/i.test(words)) return "account";
  const concernsThisMail = status === 403 && /authorized recipients|unverified|not verified/i.test(words);
  return status === 400 || concernsThisMail ? "not-here" : undefined;
}

export function readMailgunError({ status, body }: Answer): ProviderError | undefined {
  if (status === 401 && body.trim() === "Forbidden") return { words: "the key is wrong, or of another region" };
  const message = asText(parseObject(body).message)?.slice(0, 1000);
  if (!message) return undefined;
  return { words: message, cause: causeOf(status, message) };
}
