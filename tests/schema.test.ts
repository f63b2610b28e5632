import { readFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { testDatabase } from "./support/database.ts";
import { queryRows } from "./support/system.ts";

const store = await testDatabase();
afterAll(() => store.close());

const columns = await queryRows(
  store.db,
  `select table_name::text as "table", column_name::text as "column",
     col_description(table_name::regclass, ordinal_position) as comment
   from information_schema.columns where table_schema = 'public' and table_name not like '%migration%'`,
);

test("every column has a comment", () => {
  expect(columns.length).toBeGreaterThan(0);
  expect(columns.filter(({ comment }) => !comment)).toEqual([]);
});

test.each(["outbound_messages", "message_recipients", "send_attempts", "delivery_events", "suppressions"])(
  "the manual names every column of %s",
  (name) => {
    const manual = readFileSync(new URL("../docs/tables.md", import.meta.url), "utf8");
    const section = manual.split("\n## ").find((text) => text.startsWith(`\`${name}\``));
    const own = columns.filter(({ table }) => table === name).map(({ column }) => column);
    expect(own.length).toBeGreaterThan(0);
    expect(own.filter((column) => !section.includes(`\`${column}\``))).toEqual([]);
  },
);
