import { once } from "node:events";
import type { AddressInfo, Server, Socket } from "node:net";

export const LOOPBACK = "127.0.0.1";

export interface Listener {
  readonly port: number;
  /** Down, the port refuses connections and the open ones are cut. */
  setDown(down: boolean): Promise<void>;
  close(): Promise<void>;
}

/** Puts a server of any protocol on a loopback port that it can leave and come back to. */
export async function listen(server: Server, wantedPort = 0): Promise<Listener> {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => {
    sockets.add(socket);
    socket.once("close", () => sockets.delete(socket));
  });
  await once(server.listen(wantedPort, LOOPBACK), "listening");
  const { port } = server.address() as AddressInfo;
  let closed = false;
  let lastChange = Promise.resolve();

  async function change(down: boolean): Promise<void> {
    if (down && server.listening) {
      server.close();
      for (const socket of sockets) socket.destroy();
      await once(server, "close");
      // One turn of the event loop, in which a client in this process sees that its idle sockets have gone.
      await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
    } else if (!down && !server.listening && !closed) {
      await once(server.listen(port, LOOPBACK), "listening");
    }
  }

  function setDown(down: boolean): Promise<void> {
    const next = (): Promise<void> => change(down);
    lastChange = lastChange.then(next, next);
    return lastChange;
  }

  return {
    port,
    setDown,
    close() {
      closed = true;
      return setDown(true);
    },
  };
}
