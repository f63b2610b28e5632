import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import openapiTS, { astToString } from "openapi-typescript";
import { afterAll, expect, test } from "vitest";
import { runWaybill, scratchFolder } from "./support/process.ts";
import { keys, startSystem } from "./support/system.ts";

const system = await startSystem();
afterAll(() => system.stop());

const client = `
import createClient from "openapi-fetch";
import type { components, paths, webhooks } from "./api.js";

type Notice = webhooks["email"]["post"]["requestBody"]["content"]["application/json"];
export const idOf = (notice: Notice): string => notice.data.message_id;

export const endpoint: components["schemas"]["CreateEndpointRequest"] = { url: "https://shop.example/hooks" };

export async function sendAndFind(baseUrl: string, key: string): Promise<components["schemas"]["Message"][]> {
  const api = createClient<paths>({ baseUrl, headers: { authorization: "Bearer " + key } });
  const sent = await api.POST("/send", {
    params: { header: { "Idempotency-Key": "generated-1" } },
    body: {
      from: { email: "hello@shop.example", name: "Shop" },
      to: ["ada@customer.example"],
      subject: "Generated",
      text: "It works.",
      tags: { kind: "receipt", order: "7" },
      priority: "high",
    },
  });
  if (sent.error) throw new Error(sent.error.detail);
  const query = { id: [sent.data.id], tag: ["kind=receipt", "order=7"], possible_duplicate: false, limit: 5 };
  const found = await api.GET("/messages", { params: { query } });
  if (found.error) throw new Error(found.error.detail);
  return found.data.data;
}
`;

const mistakes = {
  "misspelt.ts": client.replace("subject:", "subjekt:"),
  "not-allowed.ts": client.replace('"high"', '"urgent"'),
  "not-answered.ts": client.replace("sent.data.id", "sent.data.uuid"),
};

test("a client that openapi-typescript generates type-checks, catches mistakes, and sends a mail", async () => {
  // Under this package, where the client finds openapi-fetch.
  const folder = scratchFolder(join(import.meta.dirname, "node_modules/.cache"));
  const files = { "client.ts": client, ...mistakes };
  const api = astToString(await openapiTS(new URL("/openapi.json", system.apiUrl)));
  for (const [name, text] of Object.entries({ ...files, "api.d.ts": api })) writeFileSync(join(folder, name), text);
  const compilerOptions = { strict: true, module: "preserve", target: "es2022", types: [], outDir: "out" };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));

  const tsc = join(import.meta.dirname, "node_modules/typescript/bin/tsc");
  const { stdout } = await promisify(execFile)(process.execPath, [tsc], { cwd: folder }).catch((failure) => failure);
  const faulty = new Set(stdout.match(/^\S+(?=\(\d+,\d+\): error)/gm));
  expect([...faulty].sort(), stdout).toEqual(Object.keys(mistakes));

  const compiled = readFileSync(join(folder, "out/client.js"));
  writeFileSync(join(folder, "client.mjs"), compiled);
  const { sendAndFind } = await import(join(folder, "client.mjs"));
  const [message] = await sendAndFind(system.apiUrl, keys.shop);
  await system.until(message.id, "delivered");
  expect(system.account("primary").copies).toMatchObject([{ waybillId: message.id, mail: { subject: "Generated" } }]);
});

test("waybill openapi prints the document that is served", async () => {
  const { stdout } = await runWaybill(["openapi"]);
  expect(JSON.parse(stdout)).toEqual(await (await system.request("/openapi.json")).json());
});
