export { checkConfig, loadConfig, parseConfig } from "./config/load.ts";
export { type Config, configSchema } from "./config/schema.ts";
export { type Runtime, type RuntimeOptions, startWaybill } from "./runtime.ts";
export { type Context, type ServiceName, serviceNames } from "./services.ts";
export { withTeardown } from "./teardown.ts";
