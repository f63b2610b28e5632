export * from "./decisions.ts";
export * from "./field-errors.ts";
export * from "./filter.ts";
export { faultInHeaderName } from "./headers.ts";
export * from "./limits.ts";
export * from "./mailbox.ts";
export * from "./schema.ts";
export * from "./submission.ts";
export { faultInLine, faultInText } from "./text.ts";
