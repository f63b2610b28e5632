const maxLength = 300;
/** A run of this many characters in common with a secret is taken for a quotation. */
const quoteLength = 16;
const stride = 4;
/** Shorter secrets, such as the body "Hi", would match ordinary words. */
const minSecretLength = 6;

/** A server that objects to a link quotes it, and its path or query may be a password reset. */
export const withoutLinks = (text: string): string => text.replace(/(https?:\/\/[^\s/?#]+)[/?#][^\s"'<>]+/gi, "$1/…");

function quotationStart(text: string, secret: string): number {
  if (secret.length < quoteLength + stride) return text.indexOf(secret);
  for (let start = 0; start + quoteLength <= text.length; start += stride) {
    if (secret.includes(text.slice(start, start + quoteLength))) return Math.max(0, start - stride + 1);
  }
  return -1;
}

/** Makes a provider's words one short line, which ends where they begin to quote a key or a body. */
export function redact(words: string, secrets: (string | undefined)[]): string {
  // Looks past the cut, to catch a quotation that straddles it.
  const text = words.slice(0, maxLength + quoteLength + stride);
  let end = maxLength;
  for (const secret of secrets) {
    const start = secret && secret.length >= minSecretLength ? quotationStart(text, secret) : -1;
    if (start !== -1) end = Math.min(end, start);
  }
  const kept = text.slice(0, end) + (end < words.length ? "…" : "");
  return withoutLinks(kept.replace(/[\s\p{Cc}]+/gu, " ").trim()).toWellFormed();
}
