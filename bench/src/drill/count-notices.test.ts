import { expect, test } from "vitest";
import { noticeFailures } from "./count-notices.ts";

const arrival = (id, taken = true) => ({ id, fact: "m email.sent 1", taken });
const once = ["m email.sent 1"];

test.each([
  ["a retry and a repeat under one id", [arrival("a", false), arrival("a"), arrival("a")], once, []],
  ["nothing", [], once, ["notices missing"]],
  ["only a refused try", [arrival("a", false)], once, ["notices missing"]],
  ["one of two like facts", [arrival("a"), arrival("a")], [...once, ...once], ["notices missing"]],
  ["a retry under a new id", [arrival("a", false), arrival("b")], once, ["notices under two ids or of no fact"]],
  ["a fact that is not in the log", [arrival("a")], [], ["notices under two ids or of no fact"]],
])("the count of notices judges %s", (_, arrivals, facts, kinds) => {
  expect(noticeFailures(arrivals, facts, facts).map(({ kind }) => kind)).toEqual(kinds);
});
