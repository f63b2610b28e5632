import type { Options } from "csv-parse";
import { parse } from "csv-parse/sync";
import { isAddress, wordOf } from "./cells.ts";

/** The file cannot be read as it is. The message says why, and what to do. */
export class SuppressionFileError extends Error {
  override readonly name = "SuppressionFileError";
  /** Whether naming the address column would mend it. */
  readonly needsColumn: boolean;

  constructor(message: string, { needsColumn = false } = {}) {
    super(message);
    this.needsColumn = needsColumn;
  }
}

export const dialect: Options = {
  record_delimiter: ["\r\n", "\n", "\r"],
  relax_column_count: true,
  relax_quotes: true,
};

/** Where a file keeps its addresses. Rows and columns count from 0. */
export interface Layout {
  delimiter: string;
  /** Titles and the header. */
  rowsAbove: string[][];
  addressColumn: number;
  reasonColumns: number[];
  width: number;
}

const delimiters = [",", ";", "\t", "|"];
const addressHeading = /^(?:(?:recipient|to)?(?:e?mails?)?(?:address|addresses|adresse)?|recipients)$/;
const mentionsAddress = /mail|address|recipient/;
const reasonHeading = /^(?:(?:suppression|bounce)?(?:reason|type)|origin)$/;

interface Reading {
  delimiter: string;
  header: string[];
  rowsAbove: string[][];
  /** For each column, how many of its cells are addresses. */
  addressCounts: number[];
  /** Of the narrowest row that has an address. */
  width: number;
}

function readWith(sample: string, delimiter: string, column: string | undefined): Reading {
  // The sample may end inside a quotation.
  const rows: string[][] = parse(sample, { ...dialect, delimiter, skip_records_with_error: true });
  const isHeading = (cell: string): boolean => wordOf(cell) !== "" && addressHeading.test(wordOf(cell));
  const isChosen = (cell: string): boolean => column !== undefined && wordOf(cell) === wordOf(column);
  const hasAddress = (row: string[]): boolean => row.some(isAddress);
  const firstWithAddress = rows.findIndex(hasAddress);
  let headerAt = rows.findIndex((row) => row.some((cell) => isHeading(cell) || isChosen(cell)) && !hasAddress(row));
  // A title may hold an address, but a heading under rows like those that follow it is only a stray line.
  const isStray = firstWithAddress !== -1 && rows.slice(0, Math.max(0, headerAt)).filter(hasAddress).length > 1;
  if (headerAt === -1 || isStray) {
    headerAt = rows.slice(0, Math.max(0, firstWithAddress)).findLastIndex((row) => row.join("").trim() !== "");
  }

  const data = rows.slice(headerAt + 1).filter(hasAddress);
  const addressCounts: number[] = [];
  for (const row of data) {
    for (const [at, cell] of row.entries()) addressCounts[at] = (addressCounts[at] ?? 0) + Number(isAddress(cell));
  }
  const width = data.reduce((least, row) => Math.min(least, row.length), data[0]?.length ?? 0);
  return { delimiter, header: rows[headerAt] ?? [], rowsAbove: rows.slice(0, headerAt + 1), addressCounts, width };
}

const mostAddresses = ({ addressCounts }: Reading): number => addressCounts.reduce((a, b) => Math.max(a, b), 0);

function chosenColumn({ header, addressCounts }: Reading, column: string): number {
  const at = /^\d+$/.test(column) ? Number(column) - 1 : header.findIndex((cell) => wordOf(cell) === wordOf(column));
  if (at >= 0 && at < Math.max(header.length, addressCounts.length)) return at;
  throw new SuppressionFileError(`The file has no column "${column}".`, { needsColumn: true });
}

function onlyAddressColumn({ header, addressCounts }: Reading): number {
  const words = header.map((cell) => (cell.includes("@") ? "" : wordOf(cell)));
  const filled = addressCounts.flatMap((count, at) => (count > 0 ? at : []));
  const headed = words.flatMap((word, at) => (word !== "" && addressHeading.test(word) ? at : []));
  // Beside "Email", a "From" or a "Name" may hold addresses too, but not those that are meant.
  const likely = filled.filter((at) => headed.includes(at) || mentionsAddress.test(words[at] ?? ""));
  const [first, ...others] = likely.length > 0 ? likely : [...new Set([...headed, ...filled])];
  if (first === undefined) {
    throw new SuppressionFileError("The file has no e-mail address in its first lines. It must be CSV or plain text.");
  }
  if (others.length === 0) return first;
  const names = [first, ...others]
    .slice(0, 5)
    .map((at) => `${at + 1}${words[at] ? ` (${header[at]?.trim().slice(0, 40)})` : ""}`);
  throw new SuppressionFileError(`The addresses could be in column ${names.join(" or ")}.`, { needsColumn: true });
}

/** Works the layout out from a file's first lines. `column` is a heading, or a number from 1. */
export function findLayout(sample: string, column: string | undefined): Layout {
  // The right delimiter is the one that lines up the most addresses, and then the most columns.
  const [reading] = delimiters
    .map((delimiter) => readWith(sample, delimiter, column))
    .sort((a, b) => mostAddresses(b) - mostAddresses(a) || b.width - a.width || b.header.length - a.header.length) as [
    Reading,
  ];
  const { delimiter, header, rowsAbove, width } = reading;
  return {
    delimiter,
    rowsAbove,
    addressColumn: column === undefined ? onlyAddressColumn(reading) : chosenColumn(reading, column),
    reasonColumns: header.flatMap((cell, at) => (reasonHeading.test(wordOf(cell)) ? at : [])),
    width: Math.max(width, header.length),
  };
}
