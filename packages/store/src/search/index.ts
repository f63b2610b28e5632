export * from "./events.ts";
export * from "./fields.ts";
export * from "./messages.ts";
export * from "./parse.ts";
export * from "./suppressions.ts";
export { CursorError, type Page, type PageRequest, SearchError, searchLimits } from "./walk.ts";
