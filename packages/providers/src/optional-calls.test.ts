import { describe, expect, test } from "vitest";
import { callOptions, letterOf, never, outcomes, scriptedProvider, withoutReason } from "../test-support.ts";
import { probeResult } from "./findings.ts";
import { optionalBatch, optionalProbe } from "./optional-calls.ts";

const accounts = [
  { type: "ses", region: "eu-west-1" },
  { type: "postmark", api_key: "dummy" },
  { type: "resend", api_key: "dummy" },
  { type: "bird", api_key: "dummy" },
];

describe.each(accounts)("the probe of $type at a base_url", (settings) => {
  const provider = scriptedProvider(settings);
  const probeWith = async (status, body = "") => {
    provider.answer(status, body);
    return (await provider.adapter.probe(never())).kind;
  };

  test("reads a strange answer as a failure only once the call has been seen to work", async () => {
    for (const status of [200, 204, 302, 400, 403, 404, 405, 500, 501, 503]) {
      expect(await probeWith(status), String(status)).toBe("unknown");
    }
    expect(await probeWith(200, {})).toBe("ok");
    expect(await probeWith(503)).toBe("failed");
    expect(await probeWith(405)).toBe("unknown");
  });
});

test.each([
  ["broken", "its own address", "failed"],
  ["broken", "a base_url", "unknown"],
  ["unsent", "a base_url", "failed"],
])("a first probe that ends %s at %s is %s", async (kind, place, expected) => {
  const call = async () => probeResult({ kind, reason: "why" }, () => undefined);
  expect(await optionalProbe(call, place === "its own address")(never())).toEqual({ kind: expected, reason: "why" });
});

describe.each([
  [accounts[1], { ErrorCode: 10, Message: "Bad token" }],
  [accounts[2], { name: "missing_api_key" }],
])("a batch for %j", (settings, badKey) => {
  const provider = scriptedProvider(settings);
  const sendWith = async (status, body = "") => {
    provider.answer(status, body);
    return withoutReason((await provider.adapter.batch.send([letterOf(), letterOf()], callOptions()))[0]);
  };

  test("counts against the provider when it blames the account, and stays in doubt after a 500", async () => {
    expect(await sendWith(401, badKey)).toEqual(outcomes.account);
    expect(await sendWith(500)).toEqual(outcomes.uncertain);
  });

  test.each([400, 403, 404, 405, 501])("goes singly after a bare %i", async (status) => {
    expect(await sendWith(status)).toMatchObject({ kind: "unavailable", scope: "batch" });
  });

  test("is not formed for a while where the endpoint is missing", async () => {
    let now = 0;
    const batch = optionalBatch({ ...provider.adapter.batch, maxLetters: 100 }, { now: () => now });
    provider.answer(404, "");
    await batch.send([letterOf(), letterOf()], callOptions());
    expect([batch.maxLetters, provider.adapter.batch.maxLetters]).toEqual([1, 1]);
    now += 15 * 60_000;
    expect(batch.maxLetters).toBe(100);
  });
});
