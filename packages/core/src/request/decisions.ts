// What an operator may ask for, as the API and the commands both check it.
import { z } from "zod";
import { retriableStatuses } from "../message/controls.ts";
import { filledLine } from "./fields.ts";
import { filterSchema, oneOrMore } from "./filter.ts";

const flag = z.boolean().optional();

const hasScope = (request: Record<string, unknown>): boolean =>
  request.all === true || Object.keys(filterSchema.shape).some((name) => request[name] !== undefined);
const needsScope = { path: ["all"], error: "is required when there is no filter" };

export const retryRequestSchema = filterSchema
  .extend({ status: oneOrMore(z.enum(retriableStatuses)).optional(), all: flag, dry_run: flag, renew: flag })
  .refine(hasScope, needsScope);

export const dismissRequestSchema = filterSchema
  .extend({ status: oneOrMore(z.enum(["uncertain"])).optional(), all: flag, dry_run: flag })
  .refine(hasScope, needsScope);

export const holdRequestSchema = z.strictObject({ dry_run: flag });

export const pauseRequestSchema = z.strictObject({ reason: filledLine(500).optional() });
