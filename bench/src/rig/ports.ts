import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";

export const loopback = "127.0.0.1";

const handedOut = new Set<number>();

/**
 * A free loopback port, below the range that the kernel hands out by itself. One from that range could go to another
 * program while its owner is down.
 */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(20_000, 32_000);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    const server = createServer().listen(port, loopback);
    try {
      await once(server, "listening");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") continue;
      throw error;
    }
    await once(server.close(), "close");
    return port;
  }
}
