import { isId, type Key } from "@waybill/core";
import { ProblemError } from "@waybill/http";
import { type Db, type EndpointRow, findEndpoint } from "@waybill/store";

/** One answer for a missing endpoint and for another app's, so that an app cannot learn which ids exist. */
export async function reachEndpoint(db: Db, key: Key, id: string, find = findEndpoint): Promise<EndpointRow> {
  const endpoint = isId(id) ? await find(db, id) : undefined;
  if (endpoint && (key.role !== "app" || endpoint.owner === key.name)) return endpoint;
  throw new ProblemError(404, "No endpoint has this id.", { field: "id" });
}
