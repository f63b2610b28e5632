import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { providerTypes } from "@waybill/providers";
import { simulatedTypes } from "@waybill/simulator";
import { expect, test } from "vitest";
import { providerTable } from "./support/provider-table.ts";

const pageOf = (name) => fileURLToPath(new URL(`../docs/providers/${name}.md`, import.meta.url));

test("the table of providers says what the adapters declare; `npm run docs:providers` rewrites it", async () => {
  const table = await providerTable();
  const page = readFileSync(pageOf("README"), "utf8");
  const [, before, after] = /^(.*<!-- table: start[^\n]*\n).*(<!-- table: end.*)$/s.exec(page);
  await expect(`${before}\n${table}\n\n${after}`).toMatchFileSnapshot(pageOf("README"));
});

test("every type has a simulator", () => {
  expect([...simulatedTypes].sort()).toEqual(Object.keys(providerTypes).sort());
});

test.each(Object.keys(providerTypes))("the page for %s names each of its own settings", (type) => {
  const shapes = Object.values(providerTypes).map(({ schema }) => schema.shape);
  const own = Object.keys(providerTypes[type].schema.shape).filter((key) => !shapes.every((shape) => key in shape));
  const page = readFileSync(pageOf(type), "utf8");
  expect(own.filter((key) => !page.includes(`\`${key}\``))).toEqual([]);
});
