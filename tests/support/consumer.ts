import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { keys } from "./system.ts";

export const loopbackAllowed = { outgoing_webhooks: { allowed_networks: ["127.0.0.1/32"] } };

/**
 * An app's webhook handler on loopback, for one test. `answer` is a status, `[status, headers]`, "hang" or "reset".
 * `requests` has all that came, and `taken()` those that were answered with a 2xx.
 */
export async function startConsumer() {
  const consumer = {
    answer: 204,
    requests: [],
    taken: () => consumer.requests.filter(({ status }) => status >= 200 && status < 300),
    bodies: (type) => consumer.taken().flatMap(({ body }) => (!type || body.type === type ? [body] : [])),
  };
  const server = createServer(async (request, response) => {
    const raw = await text(request).catch(() => undefined);
    if (raw === undefined) return;
    const { headers, url } = request;
    const [status, extraHeaders] = [consumer.answer].flat();
    consumer.requests.push({ id: headers["webhook-id"], url, headers, raw, body: JSON.parse(raw), status });
    if (status === "reset") request.socket.destroy();
    else if (status !== "hang") response.writeHead(status, extraHeaders).end("the consumer's private words");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  consumer.origin = `http://127.0.0.1:${server.address().port}`;
  consumer.url = `${consumer.origin}/hooks/url-token`;
  return consumer;
}

/** Registers an endpoint for a new consumer. `call` asks for a path under it, and `post` posts to one. */
export async function register(api, fields = {}, key = keys.shop) {
  const consumer = await startConsumer();
  const response = await api.request("/endpoints", { key, body: { url: consumer.url, ...fields } });
  if (response.status !== 201) throw new Error(await response.text());
  const endpoint = await response.json();
  const call = async (path = "", options = {}) =>
    (await api.request(`/endpoints/${endpoint.id}${path}`, { key, ...options })).json();
  return { consumer, endpoint, call, post: (path, body = {}) => call(path, { body }) };
}
