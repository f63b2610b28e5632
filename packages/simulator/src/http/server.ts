import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { Backend } from "../backend.ts";
import type { Fault } from "../faults.ts";
import { LOOPBACK, listen } from "../listener.ts";
import type { Frontend } from "../provider.ts";
import type { Api, Reply, Request } from "./api.ts";
import { Calls, type Ending } from "./calls.ts";

/** Longer than any client keeps an idle socket, so that no call is reset unless a fault says so. */
const KEEP_ALIVE_MS = 15 * 60_000;

export async function serveApi<Settings extends object>(
  api: Api<Settings>,
  backend: Backend<Settings>,
): Promise<Pick<Frontend, "url" | "applyFaults" | "close">> {
  const calls = new Calls(api, backend);
  const hanging = new Map<ServerResponse, Fault>();

  function end(response: ServerResponse, ending: Ending): void {
    if (ending.kind === "reply" || ending.kind === "garble") {
      write(response, ending.reply, ending.kind === "garble");
    } else if (ending.kind === "hang" && backend.faults.has(ending.fault) && !response.destroyed) {
      hanging.set(response, ending.fault);
      response.once("close", () => hanging.delete(response));
    } else {
      response.destroy();
    }
    ending.after?.();
  }

  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (incoming, response) => {
    receive(incoming, api.maxBodyBytes, (request, tooLarge) => {
      calls.answer(request, tooLarge).then(
        (ending) => end(response, ending),
        (error: unknown) => {
          process.emitWarning(`The simulator failed on ${request.method} ${request.path}: ${error}`);
          write(response, api.errors.internal(), false);
        },
      );
    });
  });
  const listener = await listen(server, backend.options.port);

  return {
    url: `http://${LOOPBACK}:${listener.port}`,
    applyFaults() {
      for (const [response, fault] of hanging) if (!backend.faults.has(fault)) response.destroy();
      return listener.setDown(backend.faults.has("down"));
    },
    close: listener.close,
  };
}

/** A body past the limit is read to its end but not kept. A request that is cut short is never handed on. */
function receive(
  incoming: IncomingMessage,
  maxBytes: number,
  onWhole: (request: Request, tooLarge: boolean) => void,
): void {
  const chunks: Buffer[] = [];
  let bytes = 0;
  incoming.on("data", (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes <= maxBytes) chunks.push(chunk);
    else chunks.length = 0;
  });
  incoming.on("end", () => {
    const { method = "GET", headers, url = "/" } = incoming;
    const [path = "/"] = url.split("?", 1);
    const query = new URLSearchParams(url.slice(path.length));
    onWhole({ method, path, query, headers, body: Buffer.concat(chunks) }, bytes > maxBytes);
  });
}

function write(response: ServerResponse, reply: Reply, garbled: boolean): void {
  const json = JSON.stringify(reply.body) ?? "";
  const body = Buffer.from(garbled ? json.slice(0, 9) : json);
  response.writeHead(reply.status, {
    "content-type": "application/json",
    "content-length": body.length,
    // Some providers give the id in a header.
    ...(!garbled && reply.headers),
  });
  response.end(body);
}
