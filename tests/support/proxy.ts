import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A loopback TCP proxy in front of the server at `targetUrl`, for outages. `url` is the same URL by way of it. */
export async function startProxy(targetUrl) {
  const target = new URL(targetUrl);
  const links = new Set();
  let swallowing = false;

  const server = createServer({ allowHalfOpen: true }, (client) => {
    const upstream = connect({ host: target.hostname, port: Number(target.port), allowHalfOpen: true });
    const link = { sockets: [client, upstream], lost: swallowing };
    links.add(link);
    for (const [from, to] of [link.sockets, link.sockets.toReversed()]) {
      from.setNoDelay(true);
      from.on("data", (bytes) => link.lost || to.write(bytes));
      from.on("end", () => link.lost || to.end());
      from.on("error", () => link.lost || to.destroy());
      from.on("close", () => to.destroyed && links.delete(link));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const url = new URL(targetUrl);
  url.host = `127.0.0.1:${port}`;

  function cut() {
    for (const { sockets } of links) for (const socket of sockets) socket.destroy();
    links.clear();
  }

  async function refuse() {
    const closed = new Promise((resolve) => server.close(resolve));
    cut();
    await closed;
  }

  return {
    url: url.href,
    port,
    /** Drops the open connections. New ones work. */
    cut,
    /** Drops the open connections and refuses new ones. */
    refuse,
    /** Passes nothing on, and tells neither side. Connections that it caught stay lost after `restore`. */
    blackHole() {
      swallowing = true;
      for (const link of links) link.lost = true;
    },
    /** New connections work again. */
    async restore() {
      swallowing = false;
      if (!server.listening) await once(server.listen(port, "127.0.0.1"), "listening");
    },
    close: refuse,
  };
}
