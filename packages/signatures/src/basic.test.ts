import { expect, test } from "vitest";
import { createBasicVerifier } from "./basic.ts";

const isAuthentic = createBasicVerifier(["old", "né:w"]);
const basic = (credentials) => `Basic ${Buffer.from(credentials).toString("base64")}`;

test.each(["postmark:old", ":old", "anyone:né:w"])("%j passes", (credentials) => {
  expect(isAuthentic(basic(credentials))).toBe(true);
});

test.each([undefined, "", "Basic", "Bearer old", basic("old"), basic("old:"), basic("a:ol"), basic("a:b:old")])(
  "%j does not",
  (header) => {
    expect(isAuthentic(header)).toBe(false);
  },
);
