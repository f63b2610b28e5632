import { existsSync, readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";

/** Every provider folder that has samples, with the `read…Events` function of its events.ts. */
const readers = Object.fromEntries(
  Object.entries(import.meta.glob("./*/events.ts", { eager: true }))
    .map(([path, exports]) => [
      path.split("/")[1],
      Object.entries(exports).find(([name]) => /^read.+Events$/.test(name))?.[1],
    ])
    .filter(([type]) => existsSync(new URL(`${type}/fixtures/`, import.meta.url))),
);

const folderOf = (type) => new URL(`${type}/fixtures/`, import.meta.url);
const textOf = (type, file) => readFileSync(new URL(file, folderOf(type)), "utf8");
/** The file's name stands in for the delivery's id. */
const eventsOf = (type, file) => readers[type](textOf(type, file), file);

const asExpected = (event) => ({
  type: event.type,
  recipient: event.recipient,
  occurred_at: event.occurredAt && new Date(event.occurredAt).toISOString(),
  provider_message_id: event.providerMessageId,
  bounce_class: event.bounceClass ?? undefined,
  suppress: event.suppress,
});

function pathsIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])]);
}

describe.each(Object.keys(readers))("%s", (type) => {
  const expected = JSON.parse(textOf(type, "expected.json"));
  const files = readdirSync(folderOf(type)).filter((file) => file !== "expected.json" && file !== "README.md");

  test.each(files)("%s reads as expected", (file) => {
    expect(eventsOf(type, file).map(asExpected)).toEqual(expected[file]);
  });

  test("distinct facts have distinct ids", () => {
    const events = files.filter((file) => !file.includes("twin")).flatMap((file) => eventsOf(type, file));
    expect(new Set(events.map((event) => event.providerEventId)).size).toBe(events.length);
  });

  test("our tags come back wherever a sample has them", () => {
    for (const file of files) {
      const text = textOf(type, file);
      const ids = [...text.matchAll(/"waybill_id"[^0-9]*?"([0-9a-f-]{36})"/g)].map(([, id]) => id);
      const attempt = /"waybill_attempt"[^0-9]*?"(\d+)"/.exec(text)?.[1];
      for (const [index, event] of eventsOf(type, file).entries()) {
        const id = ids[index] ?? ids[0] ?? null;
        expect(event, file).toMatchObject({ waybillId: id, waybillAttempt: attempt ? Number(attempt) : null });
      }
    }
  });

  test("no event holds a clicked link, and no id an address", () => {
    for (const event of files.flatMap((file) => eventsOf(type, file))) {
      expect(JSON.stringify(event)).not.toMatch(/https?:/);
      expect(event.providerEventId).not.toContain("@");
    }
  });

  test.each(["", "not JSON", "null", "[]", '"text"', "7", '{"type":"constructor","RecordType":"__proto__"}'])(
    "the body %j reports nothing about anyone",
    (body) => {
      expect(readers[type](body, "id").filter((event) => event.type !== "unknown" || event.recipient)).toEqual([]);
    },
  );

  test("any value in any field of a sample still gives well-typed events", () => {
    const samples = files.filter((file) => file.endsWith(".json")).map((file) => textOf(type, file));
    const property = fc.property(fc.constantFrom(...samples), fc.nat(), fc.jsonValue(), (sample, pick, value) => {
      const payload = JSON.parse(sample);
      const paths = pathsIn(payload);
      const path = paths[pick % paths.length];
      path.slice(0, -1).reduce((parent, key) => parent[key], payload)[path.at(-1)] = value;
      for (const event of readers[type](JSON.stringify(payload), "id")) {
        const texts = [event.recipient, event.detail, event.providerMessageId, event.waybillId];
        expect(texts.every((text) => text === null || typeof text === "string")).toBe(true);
        expect([event.occurredAt ?? 0, event.waybillAttempt ?? 0].every(Number.isSafeInteger)).toBe(true);
        expect(event.suppress && event.recipient === null).toBe(false);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 1500 });
  });
});

test.each(["delivery", "bounce-hard"])("SES's %s and its identity twin are one fact", (name) => {
  const ids = (file) => eventsOf("ses", file).map((event) => event.providerEventId);
  expect(ids(`${name}-identity-twin.json`)).toEqual(ids(`${name}.json`));
});

test("only mail that never left for the provider's own reasons is marked unsent", () => {
  const unsent = Object.keys(readers).flatMap((type) =>
    Object.keys(JSON.parse(textOf(type, "expected.json"))).filter((file) => eventsOf(type, file)[0]?.unsent),
  );
  expect(unsent.sort()).toEqual([
    "failed-quota.json",
    "rejected-quota-exceeded.json",
    "rejected-transmission-failed.json",
  ]);
});

test("a bounce keeps the server's words, but not the path of a link that they quote", () => {
  const bounce = JSON.parse(textOf("postmark", "bounce-blocked.json"));
  bounce.Details = "554 listed URL https://shop.example/reset/abc123 found";
  expect(readers.postmark(JSON.stringify(bounce))[0].detail).toBe("554 listed URL https://shop.example/… found");
});
