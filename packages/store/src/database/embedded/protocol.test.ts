import fc from "fast-check";
import { expect, test } from "vitest";
import { closeStatements, readRequests, simpleQuery } from "./protocol.ts";

const startupBody = Buffer.from("\0\x03\0\0user\0postgres\0options\0-c search_path=jobs\0\0");
const startup = Buffer.concat([Buffer.from([0, 0, 0, 4 + startupBody.length]), startupBody]);
const parse = Buffer.from("P\0\0\0\x13one\0select 1\0\0\0");
const batch = Buffer.concat([parse, closeStatements([])]);

async function readAll(chunks) {
  const requests = [];
  for await (const request of readRequests(chunks)) requests.push(request);
  return requests;
}

test("requests are the same wherever the packets end, and an unfinished one is dropped", async () => {
  const bytes = Buffer.concat([startup, batch, simpleQuery("select 2"), parse]);
  const property = fc.asyncProperty(fc.uniqueArray(fc.nat(bytes.length), { maxLength: 40 }), async (cuts) => {
    const starts = [0, ...cuts.sort((a, b) => a - b)];
    expect(await readAll(starts.map((start, index) => bytes.subarray(start, starts[index + 1])))).toEqual([
      { kind: "startup", parameters: [["search_path", "jobs"]] },
      { kind: "batch", messages: batch, statementNames: ["one"] },
      { kind: "batch", messages: simpleQuery("select 2"), statementNames: [] },
    ]);
  });
  await fc.assert(property, { seed: 1 });
});

test("bytes of another protocol never reach PostgreSQL", async () => {
  await expect(readAll([startup, Buffer.from("?\0\0\0\x04")])).rejects.toThrow("unsupported type");
  await expect(readAll([startup, Buffer.from("Q\0\0\0\0")])).rejects.toThrow("impossible length");
});
