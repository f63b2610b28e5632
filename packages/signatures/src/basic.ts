import { hash, timingSafeEqual } from "node:crypto";

// Digests have one length, so comparing them does not give away a password's.
const digest = (password: string | Buffer): Buffer => hash("sha256", password, "buffer");

/** Gives a check of an `Authorization` header for HTTP Basic with any user name and one of these passwords. */
export function createBasicVerifier(passwords: string[]): (authorization: string | undefined) => boolean {
  const known = passwords.map(digest);
  return (authorization) => {
    const encoded = /^basic +(\S+)$/i.exec(authorization ?? "")?.[1];
    const credentials = Buffer.from(encoded ?? "", "base64");
    const colon = credentials.indexOf(":");
    if (colon === -1) return false;
    const offered = digest(credentials.subarray(colon + 1));
    return known.some((password) => timingSafeEqual(password, offered));
  };
}
