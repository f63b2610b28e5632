import type { Clock, Key, Log } from "@waybill/core";
import type { Queue } from "@waybill/queue";
import type { Db, EndpointRow } from "@waybill/store";
import type { NotifySettings } from "./settings.ts";

export interface NotifyContext {
  db: Db;
  queue: Queue;
  clock: Clock;
  log: Log;
  keys: Key[];
  secret: Buffer;
  settings: NotifySettings;
}

export const isForApps = (type: string): boolean => type.startsWith("email.");

/** Taking a key out of the configuration, or a role from it, must also end what its endpoints hear. */
export function hasEntitledOwner(keys: Key[], { owner, app, types }: EndpointRow): boolean {
  const role = keys.find(({ name }) => name === owner)?.role;
  return role === "admin" || (role === "app" && app === owner && types.every(isForApps));
}
