export { type Accepted, type Answer, Client, generate, type Load, percentile } from "./load.ts";
export { buildWaybill, serveWaybill, type WaybillProcess } from "./product.ts";
export { type Rig, type RigOptions, withRig } from "./rig.ts";
export { type PostgresServer, type RedisServer, startPostgres, startRedis } from "./servers.ts";
export { insistOn, waitFor } from "./wait.ts";
export { type Daemon, Workspace } from "./workspace.ts";
