export * from "./download.ts";
export * from "./log-rows.ts";
export * from "./printable.ts";
export * from "./rows.ts";
export { SuppressionFileError } from "./suppression-file/layout.ts";
export * from "./suppression-file/read.ts";
