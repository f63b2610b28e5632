export * from "./address.ts";
export * from "./clock.ts";
export * from "./events.ts";
export * from "./keys.ts";
export * from "./log.ts";
export * from "./mail.ts";
export * from "./provider.ts";
export * from "./request/index.ts";
