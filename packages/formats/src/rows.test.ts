import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { formatRows } from "./rows.ts";

const format = (name, columns, ...rows) => text(formatRows({ columns, rows }, name));

test("a table lines up by the width that characters take on screen", async () => {
  expect(await format("table", ["subject", "n"], ["請求書です", 1], [null, { a: true }])).toBe(
    ["subject     n", "----------  ----------", "請求書です  1", '            {"a":true}', ""].join("\n"),
  );
});

test("a table keeps each row on one line, in reading order", async () => {
  expect(await format("table", ["a"], ["one\r\ntwo\u202e"])).toContain("one\\r\\ntwo\\u202e\n");
});

test.each(["table", "csv", "json", "jsonl"])("no value or column name can drive the terminal in %s", async (name) => {
  const hostile = "\u001b[2J\u009b31m\u0007\b\r\u007f";
  expect((await format(name, [hostile], [hostile])).replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
});

test.each([
  ["=1+1", "'=1+1"],
  ["+1", "'+1"],
  [" =1+1", "' =1+1"],
  ["＝1+1", "'＝1+1"],
  ["@SUM(A1)", "'@SUM(A1)"],
  ["-1+cmd", "'-1+cmd"],
  ["a;=1+1", '"a;=1+1"'],
  ['say "hi",\r\nthen go', '"say ""hi"",\r\nthen go"'],
  [-5, "-5"],
  ["-0.50", "-0.50"],
  [false, "false"],
])("CSV writes %j as %j", async (value, cell) => {
  expect(await format("csv", ["a", "b"], [value, null])).toBe(`a,b\n${cell},\n`);
});

test("JSON keeps every value exactly, also under a repeated column name", async () => {
  const printed = await format("json", ["id", "id"], ["\u009b\u2028", null], [1, [2]]);
  expect(JSON.parse(printed)).toEqual([
    { id: "\u009b\u2028", id_2: null },
    { id: 1, id_2: [2] },
  ]);
  expect(JSON.parse(await format("json", ["id"]))).toEqual([]);
});

test("long results come whole in every format", async () => {
  const rows = Array.from({ length: 450 }, (_, n) => [n]);
  const records = rows.map(([n]) => ({ n }));
  expect(JSON.parse(await format("json", ["n"], ...rows))).toEqual(records);
  expect(await format("jsonl", ["n"], ...rows)).toBe(records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  expect(await format("csv", ["n"], ...rows)).toBe(`n\n${rows.join("\n")}\n`);
});
