import { pipeline } from "node:stream/promises";
import { Option } from "commander";
import { printableLine, printableText } from "./printable.ts";

/** CSV and JSON are written as the rows arrive. A table needs them all first, to size its columns. */
export interface Rows {
  columns: string[];
  rows: Iterable<unknown[]> | AsyncIterable<unknown[]>;
}

/** Wider values are printed whole, but do not widen their column for every other row. */
const maxPadding = 80;

function textOf(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (value instanceof Date) return value.toISOString();
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

async function* table({ columns, rows }: Rows): AsyncGenerator<string> {
  const { default: widthOf } = await import("string-width");
  const heading = columns.map(printableLine);
  const body: string[][] = [];
  for await (const row of rows) body.push(row.map((value) => printableLine(textOf(value))));

  const widths = heading.map((name, column) => {
    const widest = body.reduce((most, cells) => Math.max(most, widthOf(cells[column] ?? "")), widthOf(name));
    return Math.min(widest, maxPadding);
  });
  const pad = (cell: string, column: number): string =>
    cell + " ".repeat(Math.max(0, (widths[column] ?? 0) - widthOf(cell)));
  for (const cells of [heading, widths.map((width) => "-".repeat(width)), ...body]) {
    yield `${cells.map(pad).join("  ").trimEnd()}\n`;
  }
}

async function* csv({ columns, rows }: Rows): AsyncGenerator<string> {
  const { stringify } = await import("csv-stringify/sync");
  const line = (cells: unknown[]): string =>
    stringify([cells.map((value) => printableText(textOf(value)))], {
      // Some spreadsheets split at a semicolon or a tab, which would start a cell that nobody had checked.
      quoted_match: /[;\t]/,
      // A negative number starts as a formula does, but must stay a number.
      cast: { string: (value) => ({ value, escape_formulas: !/^-\d+(\.\d+)?(e[+-]?\d+)?$/.test(value) }) },
    });
  yield line(columns);
  for await (const row of rows) yield line(row);
}

/** A query may give two columns one name, and an object would keep only the last. */
function distinctNames(columns: string[]): string[] {
  const names = new Set<string>();
  for (const column of columns) {
    let name = column;
    for (let copy = 2; names.has(name); copy++) name = `${column}_${copy}`;
    names.add(name);
  }
  return [...names];
}

async function* json({ columns, rows }: Rows): AsyncGenerator<string> {
  const names = distinctNames(columns);
  let separator = "";
  yield "[";
  for await (const row of rows) {
    const record = Object.fromEntries(names.map((name, column) => [name, row[column]]));
    yield `${separator}\n  ${printableLine(JSON.stringify(record))}`;
    separator = ",";
  }
  yield separator ? "\n]\n" : "]\n";
}

const formats = { table, csv, json };
export type Format = keyof typeof formats;

export interface FormatOptions {
  format: Format;
}

export const formatOption = (): Option =>
  new Option("-f, --format <format>", "how to print the rows").choices(Object.keys(formats)).default("table");

/** Whatever the values hold stays text, in a terminal and in a spreadsheet. */
export const formatRows = (rows: Rows, format: Format): AsyncGenerator<string> => formats[format](rows);

export const printRows = (rows: Rows, format: Format): Promise<void> =>
  pipeline(formatRows(rows, format), process.stdout, { end: false });
