import { pipeline } from "node:stream/promises";
import { type Format, formatRows, formats, type Rows } from "@waybill/formats/rows";
import { Option } from "commander";

export interface FormatOptions {
  format: Format;
}

/** The first choice is the default. */
export const formatOption = (choices: Format[] = formats): Option =>
  new Option("-f, --format <format>", "how to print the rows").choices(choices).default(choices[0]);

export const printRows = (rows: Rows, format: Format): Promise<void> =>
  pipeline(formatRows(rows, format), process.stdout, { end: false });
