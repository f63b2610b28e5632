import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { second } from "@waybill/core";

/** What a route finds in `c.env`. */
export interface Exchange extends HttpBindings {
  /** Called once the route has answered, even if the client left before that. */
  afterAnswer: (() => void)[];
}

export interface Servable {
  fetch(request: Request, env: Exchange): Response | Promise<Response>;
}

export interface Listener {
  url: string;
  /** Stops listening, drops idle connections and waits for the requests in flight. May be called twice. */
  close(): Promise<void>;
}

/**
 * The side that closes an idle connection first must be the client, or a POST can meet a closing socket. Google's load
 * balancers keep theirs longest, for 600 s.
 */
const keepAliveMs = 620 * second;
const lingerMs = 30 * second;
const closeGraceMs = 20 * second;

/** Port 0 takes a free port. Rejects when the address cannot be bound. */
export async function listen(app: Servable, { host, port }: { host: string; port: number }): Promise<Listener> {
  /** Each open connection, with the response that it is waiting for. */
  const connections = new Map<Socket, ServerResponse | undefined>();
  let closing: Promise<void> | undefined;

  const answer = getRequestListener(
    async (request, bindings) => {
      const { incoming, outgoing } = bindings as HttpBindings;
      const exchange: Exchange = { incoming, outgoing, afterAnswer: [] };
      try {
        return await app.fetch(request, exchange);
      } finally {
        for (const callback of exchange.afterAnswer) callback();
        if (closing) outgoing.shouldKeepAlive = false;
      }
    },
    // The library gives an unread body half a second, too little for `discardRest`'s purpose.
    { autoCleanupIncoming: false },
  );

  const server = createServer({ keepAliveTimeout: keepAliveMs }, (incoming, outgoing) => {
    const { socket } = incoming;
    connections.set(socket, outgoing);
    // Runs ahead of Node's own listener, which may close the socket.
    outgoing.prependListener("finish", () => {
      if (connections.get(socket) === outgoing) connections.set(socket, undefined);
      if (closing) socket.destroySoon();
      else if (!incoming.complete) discardRest(incoming);
    });
    void answer(incoming, outgoing);
  });
  server.on("connection", (socket) => {
    connections.set(socket, undefined);
    socket.on("close", () => connections.delete(socket));
  });

  async function close(): Promise<void> {
    const closed = once(server.close(), "close");
    for (const [socket, response] of connections) if (!response) socket.destroy();
    const deadline = setTimeout(() => server.closeAllConnections(), closeGraceMs);
    await closed;
    clearTimeout(deadline);
  }

  await once(server.listen({ host, port }), "listening");
  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    close() {
      closing ??= close();
      return closing;
    },
  };
}

/**
 * Many clients write their whole body before they read. Closing on them resets the connection, and they never see why
 * they were refused, so what is left of the body is read and thrown away for a while.
 */
function discardRest(incoming: IncomingMessage): void {
  const { socket } = incoming;
  const deadline = setTimeout(() => socket.destroy(), lingerMs).unref();
  // Node calls this at once if the client asked for `Connection: close`.
  const { destroySoon } = socket;
  socket.destroySoon = () => void socket.end();
  incoming.once("end", () => {
    socket.destroySoon = destroySoon;
    if (!socket.writableEnded) clearTimeout(deadline);
  });
  incoming.resume();
}
