import { expect, test } from "vitest";
import { parseMailbox, parseMailboxList } from "./mailbox.ts";

test.each([
  ["  Jane.Doe+x@Example.ORG ", "Jane.Doe+x@example.org", undefined],
  ["o'brien@bücher.example", "o'brien@xn--bcher-kva.example", undefined],
  ["<j@x.org>", "j@x.org", undefined],
  ["Jane Q. Doe < j@x.org >", "j@x.org", "Jane Q. Doe"],
  ['"Doe, Jane" <j@x.org>', "j@x.org", "Doe, Jane"],
  ['"Jane \\"JD\\" Doe \\\\ Co" <j@пример.рф>', "j@xn--e1afmkfd.xn--p1ai", 'Jane "JD" Doe \\ Co'],
  ['"Doe," Jane <j@x.org>', "j@x.org", "Doe, Jane"],
  ['"a <b@c.org>" <j@x.org>', "j@x.org", "a <b@c.org>"],
  ["Shop (Billing) [test] <j@x.org>", "j@x.org", "Shop (Billing) [test]"],
  ["Jane @ Shop<j@x.org>", "j@x.org", "Jane @ Shop"],
  ["j@x.org <j@x.org>", "j@x.org", "j@x.org"],
  ["山田 太郎 😀 <j@x.org>", "j@x.org", "山田 太郎 😀"],
])("reads %s", (text, email, name) => {
  expect(parseMailbox(text)).toEqual({ ok: true, mailbox: { email, name } });
});

test.each([
  ["a@x.org, b@x.org", /one address/],
  ["a@x.org b@x.org", /one address/],
  ["a@x.org Bob <b@x.org>", /one address/],
  ["A <a@x.org> B <b@x.org>", /one address/],
  ["Doe, Jane <j@x.org>", /quote a name/],
  ["Team: A <a@x.org>;", /one address/],
  ['"Jane" (Shop) <j@x.org>', /brackets/],
  ["jürgen@x.org", /ASCII/],
  ["j@x.org\n", /line break/],
  ...["", "jane", "@x.org", "a..b@x.org", "Jane j@x.org", "j@ x.org", "Jane <j@x.org", '"Jane <j@x.org>'].map(
    (text) => [text, /an address such as/],
  ),
  ...["x", "x.org.", "x..org", "-x.org", "x.org,", "ü.org/a", "ü%41.org", "10.0.0.1", "[10.0.0.1]"].map((domain) => [
    `j@${domain}`,
    /domain/,
  ]),
  [`${"j".repeat(250)}@x.org`, /254/],
])("refuses %j", (text, message) => {
  expect(parseMailbox(text)).toEqual({ ok: false, message: expect.stringMatching(message) });
});

test("a list is split at commas outside quotes", () => {
  expect(parseMailboxList('"Doe, \\"J\\", Jane" <j@x.org>,b@x.org , ').mailboxes).toEqual([
    { email: "j@x.org", name: 'Doe, "J", Jane' },
    { email: "b@x.org" },
  ]);
  expect(parseMailboxList(" ").mailboxes).toEqual([]);
});

test.each(["Doe, Jane <j@x.org>", 'a@x.org, "b@x.org', "a@x.org,".repeat(51)])("a list loses no part of %s", (text) => {
  expect(parseMailboxList(text).ok).toBe(false);
});
