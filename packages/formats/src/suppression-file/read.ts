import { pipeline, Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { SuppressionReason } from "@waybill/core";
import { CsvError, parse } from "csv-parse";
import { DecodeStream } from "encoding-sniffer";
import { harmlessWords, isAddress, readAddress, reasonWords, wordOf } from "./cells.ts";
import { dialect, findLayout, type Layout, SuppressionFileError } from "./layout.ts";

export interface SuppressionFileOptions {
  /** The heading of the address column, or its number from 1. Needed only where several could be meant. */
  column?: string;
  /** For rows that give none. */
  reason?: SuppressionReason;
}

/** A canonical address to block, or why a line is left out. */
export type SuppressionFileRow = { address: string; reason: SuppressionReason } | { line: number; cause: string };

type Bytes = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

const chunkBytes = 32 * 1024;
const sampleLength = 64 * 1024;
const maxRowBytes = 128 * 1024;
const lineBreak = /\r\n|\n|\r/;

/** A file that is in memory already must leave other work its turns too. */
async function* inChunks(bytes: Bytes): AsyncGenerator<Uint8Array> {
  for await (const part of bytes) {
    for (let start = 0; start < part.length; start += chunkBytes) {
      yield part.subarray(start, start + chunkBytes);
      await nextTurn();
    }
  }
}

/** The reader of the last stream gets any error. */
const ignore = (): void => {};

const linesIn = (cells: string[]): number =>
  cells.reduce((lines, cell) => (lineBreak.test(cell) ? lines + cell.split(lineBreak).length - 1 : lines), 1);

function readRow(cells: string[], line: number, layout: Layout, fallback: SuppressionReason): SuppressionFileRow {
  const result = readAddress(cells[layout.addressColumn] ?? "");
  if ("cause" in result) return { line, cause: result.cause };
  if (cells.length > layout.width && cells.slice(Math.max(layout.width, layout.addressColumn + 1)).some(isAddress)) {
    return { line, cause: "has a second address beyond the last column; put each address on a line" };
  }
  const words = layout.reasonColumns.map((column) => wordOf(cells[column] ?? ""));
  const harmless = words.map((word) => harmlessWords.get(word)).find(Boolean);
  if (harmless) return { line, cause: `is marked as ${harmless}, which blocks nobody` };
  return { address: result.address, reason: words.map((word) => reasonWords.get(word)).find(Boolean) ?? fallback };
}

/** A stray quote takes the lines up to the next one into its cell. */
function* swallowedRows(cells: string[], line: number, layout: Layout): Generator<SuppressionFileRow> {
  for (const [offset, text] of cells.join(layout.delimiter).split(lineBreak).entries()) {
    if (offset === 0 || !isAddress(text.split(layout.delimiter)[layout.addressColumn])) continue;
    yield { line: line + offset, cause: `lies inside a quotation that opens on line ${line}` };
  }
}

async function* readRows(
  text: AsyncIterable<string>,
  firstLine: number,
  layout: Layout,
  fallback: SuppressionReason,
): AsyncGenerator<SuppressionFileRow> {
  let line = firstLine;
  const parser = parse({ ...dialect, delimiter: layout.delimiter, max_record_size: maxRowBytes });
  const records: AsyncIterable<string[]> = pipeline(Readable.from(text), parser, ignore);
  try {
    for await (const cells of records) {
      const lines = linesIn(cells);
      if (cells.some((cell) => cell.trim() !== "")) yield readRow(cells, line, layout, fallback);
      if (lines > 1) yield* swallowedRows(cells, line, layout);
      line += lines;
    }
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    // The parser's own message quotes the file. Rows that it had read, and we had not, are lost with it.
    throw new SuppressionFileError(
      `A quote on or soon after line ${line} is never closed, or a row there is longer than ${maxRowBytes} bytes. ` +
        "Mend it and import the file again; what was added before that line stays.",
    );
  }
}

/**
 * Reads a provider's or a spreadsheet's list of addresses, a row at a time. Throws a `SuppressionFileError` at once if
 * it cannot tell where the addresses are, and from the rows if the CSV breaks off.
 */
export async function readSuppressionFile(
  bytes: Bytes,
  { column, reason = "manual" }: SuppressionFileOptions = {},
): Promise<AsyncIterable<SuppressionFileRow>> {
  const decoded = pipeline(Readable.from(inChunks(bytes)), new DecodeStream({ defaultEncoding: "utf-8" }), ignore);
  let head = "";
  for await (const text of decoded.iterator({ destroyOnReturn: false })) {
    head += text;
    if (head.length > sampleLength) break;
  }

  let layout: Layout;
  try {
    // Half a row would look like a narrow one.
    const end = head.length > sampleLength ? Math.max(head.lastIndexOf("\n"), head.lastIndexOf("\r")) + 1 : undefined;
    layout = findLayout(head.slice(0, end), column);
  } catch (error) {
    decoded.destroy();
    throw error;
  }

  async function* rows(): AsyncGenerator<SuppressionFileRow> {
    let line = 1;
    for (const cells of layout.rowsAbove) {
      if (cells.some((cell) => cell.includes("@"))) {
        const result = readAddress(cells[layout.addressColumn] ?? "");
        yield { line, cause: "cause" in result ? result.cause : "stands above the header" };
      }
      line += linesIn(cells);
    }
    async function* text(): AsyncGenerator<string> {
      yield head.replace(new RegExp(`^(?:[^\\r\\n]*(?:${lineBreak.source}|$)){${line - 1}}`), "");
      yield* decoded;
    }
    try {
      yield* readRows(text(), line, layout, reason);
    } finally {
      decoded.destroy();
    }
  }
  return rows();
}
