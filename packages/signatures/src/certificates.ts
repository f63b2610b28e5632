import { createPublicKey, type KeyObject } from "node:crypto";

/** GETs a URL without following redirects, within a time and a size limit. Undefined unless the answer is a 200. */
export type Download = (url: string) => Promise<string | undefined>;

const maxCached = 32;
const maxDownloads = 16;

/**
 * Gives a look-up from a certificate's URL to its RSA key, or undefined when it cannot be had just now. Anyone can
 * name a URL, so downloads are bounded, and a failed one is neither remembered nor able to evict a good key.
 */
export function createCertificateCache(download: Download): (url: string) => Promise<KeyObject | undefined> {
  const keys = new Map<string, KeyObject>();
  const downloads = new Map<string, Promise<KeyObject | undefined>>();

  async function load(url: string): Promise<KeyObject | undefined> {
    const key = rsaKeyOf(await download(url));
    if (!key) return undefined;
    keys.set(url, key);
    const [oldest] = keys.keys();
    if (oldest && keys.size > maxCached) keys.delete(oldest);
    return key;
  }

  return async (url) => {
    const known = keys.get(url) ?? downloads.get(url);
    if (known || downloads.size >= maxDownloads) return known;
    const loading = load(url).finally(() => downloads.delete(url));
    downloads.set(url, loading);
    return loading;
  };
}

function rsaKeyOf(pem: string | undefined): KeyObject | undefined {
  try {
    const key = createPublicKey(pem ?? "");
    return key.asymmetricKeyType === "rsa" ? key : undefined;
  } catch {
    return undefined;
  }
}
