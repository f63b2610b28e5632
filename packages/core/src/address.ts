import { domainToASCII } from "node:url";

/** The one spelling under which an address is stored, checked, searched and erased: bare, lower-case, punycoded. */
export function canonicalAddress(text: string): string {
  const bare = (/<([^<>]*)>\s*$/.exec(text)?.[1] ?? text).trim().toLowerCase();
  const at = bare.lastIndexOf("@");
  const domain = bare.slice(at + 1);
  return bare.slice(0, at + 1) + (domainToASCII(domain) || domain);
}

export const domainOf = (address: string): string => address.slice(address.lastIndexOf("@") + 1);
