import { domainToASCII } from "node:url";

/** The one spelling under which an address is stored, checked, searched and erased: bare, lower-case, punycoded. */
export function canonicalAddress(text: string): string {
  const trimmed = text.trim();
  const opening = trimmed.endsWith(">") ? trimmed.lastIndexOf("<") : -1;
  const bare = opening === -1 ? trimmed : trimmed.slice(opening + 1, -1).trim();
  const at = bare.lastIndexOf("@");
  if (at === -1) return bare.toLowerCase();
  return bare.slice(0, at + 1).toLowerCase() + canonicalDomain(bare.slice(at + 1));
}

const nonAscii = /[\u0080-\uffff]/;
const hostCharacters = /^[a-zA-Z0-9.\u0080-\uffff-]{1,253}$/;

/** Lower-case and punycoded. Text that is no domain is only lower-cased. */
export function canonicalDomain(text: string): string {
  const domain = text.trim();
  // `domainToASCII` reads a URL's host: it would cut at a slash, decode `%41` and rewrite `0x7f.1` as an IP address.
  const isInternational = nonAscii.test(domain) && hostCharacters.test(domain);
  return (isInternational && domainToASCII(domain)) || domain.toLowerCase();
}

export const domainOf = (address: string): string => address.slice(address.lastIndexOf("@") + 1);
