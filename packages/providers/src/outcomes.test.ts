import { describe, expect, test } from "vitest";
import { callOptions, letterOf, outcomes, scriptedProvider, withoutReason } from "../test-support.ts";

const key = "re_0123456789abcdefghijklmnopqrstuv";

describe.each([
  { type: "ses", region: "eu-west-1" },
  { type: "postmark", api_key: key },
  { type: "resend", api_key: key },
  { type: "bird", api_key: key },
])("$type behind a proxy", (settings) => {
  const provider = scriptedProvider(settings);

  test.each([
    [200, "<html>Welcome</html>", "uncertain"],
    [200, "", "uncertain"],
    [200, "{}", "uncertain"],
    [301, "", "account"],
    [403, "<html>Forbidden</html>", "account"],
    [408, "", "uncertain"],
    [413, "<html>Too large</html>", "notHere"],
    [429, "", "throttled"],
    [500, "", "uncertain"],
    [502, "<html>Bad gateway</html>", "uncertain"],
    [503, "<html>Unavailable</html>", "uncertain"],
    [503, '{"message":"no healthy upstream"}', "uncertain"],
    [504, "", "uncertain"],
  ])("%i %j is %s, after one request", async (status, body, expected) => {
    provider.answer(status, body);
    expect(withoutReason(await provider.send())).toEqual(outcomes[expected]);
    expect(provider.requests).toHaveLength(1);
  });

  test.each([
    [{ "retry-after": "2" }, 2000],
    [{ "retry-after": "Sat, 02 Jan 2027 10:00:30 GMT", date: "Sat, 02 Jan 2027 10:00:00 GMT" }, 30_000],
    [{ "retry-after": "99999999" }, 3_600_000],
    [{ "retry-after": "soon" }, undefined],
  ])("a 429 with %j waits %s ms", async (headers, retryAfterMs) => {
    provider.answer(429, "", headers);
    expect((await provider.send()).retryAfterMs).toBe(retryAfterMs);
  });
});

describe("a reason", () => {
  const provider = scriptedProvider({ type: "resend", api_key: key });
  const text = "Hello Ada, your one-time code is 481516. It lasts ten minutes.";
  const answerWith = (message) => provider.answer(422, { name: "validation_error", message });

  test("keeps the provider's words on one line", async () => {
    answerWith("Invalid `to`\nfield.");
    expect((await provider.send({ text })).reason).toBe("answered 422: Invalid `to` field. (validation_error)");
  });

  test.each([
    ["the key", `Unknown key ${key}`, "0123"],
    ["the body", "Unexpected text near: one-time code is 481516. It", "481516"],
    ["a link", "Blocked: https://shop.example/reset?token=abc", "token"],
  ])("does not quote %s", async (_what, message, secret) => {
    answerWith(message);
    const { reason } = await provider.send({ text });
    expect(reason).toContain(message.slice(0, 7));
    expect(reason).not.toContain(secret);
  });

  test("for a whole batch quotes no member's body", async () => {
    answerWith("Unexpected text near: one-time code is 481516. It");
    const results = await provider.adapter.batch.send([letterOf(), letterOf({ text })], callOptions());
    expect(JSON.stringify(results)).not.toContain("481516");
  });

  test("is short", async () => {
    answerWith("no ".repeat(10_000));
    expect((await provider.send()).reason.length).toBeLessThanOrEqual(301);
  });
});
