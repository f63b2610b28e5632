export * from "./basic.ts";
export * from "./sns.ts";
export * from "./standard-webhooks.ts";
