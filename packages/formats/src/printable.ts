/** Control characters, line and paragraph separators, and the marks that reorder text. */
const unprintable = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
const controlsBesidesLayout = /(?!\t|\r?\n)\p{Cc}/gu;
const shortEscapes: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

const spellOut = (character: string): string =>
  shortEscapes[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Spells out, as JSON would, every character that could drive a terminal, break the line or reorder it. */
export const printableLine = (text: string): string => text.replace(unprintable, spellOut);

/** Spells out what could drive a terminal, and keeps tabs and line breaks. */
export const printableText = (text: string): string => text.replace(controlsBesidesLayout, spellOut);
