import { createHmac, timingSafeEqual } from "node:crypto";

/** Whether any of the offered hex digests is the HMAC-SHA256 of the bytes under any secret, taken as text. */
export function hasHexHmac(secrets: string[], bytes: Buffer | string, offered: string[]): boolean {
  const digests = offered.filter((hex) => /^[0-9a-f]{64}$/i.test(hex)).map((hex) => Buffer.from(hex, "hex"));
  return secrets.some((secret) => {
    const expected = createHmac("sha256", secret).update(bytes).digest();
    return digests.some((digest) => timingSafeEqual(digest, expected));
  });
}
