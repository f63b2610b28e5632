// What an operator may ask for, as the API and the commands both check it.
import { z } from "zod";
import { retriableStatuses } from "../message/controls.ts";
import { filledLine } from "./fields.ts";
import { filterSchema, oneOrMore } from "./filter.ts";

const flag = z.boolean().optional();
const all = flag.describe("Required when there is no filter.");
const dryRun = flag.describe("Give the same counts, and change nothing.");

const hasScope = (request: Record<string, unknown>): boolean =>
  request.all === true || Object.keys(filterSchema.shape).some((name) => request[name] !== undefined);
const needsScope = { path: ["all"], error: "is required when there is no filter" };

export const retryRequestSchema = filterSchema
  .extend({
    status: oneOrMore(z.enum(retriableStatuses))
      .optional()
      .describe("Any of these statuses. By default, failed and held mail."),
    all,
    dry_run: dryRun,
    renew: flag.describe("Give mail that is past its `expires_at` another 72 hours."),
  })
  .refine(hasScope, needsScope);

export const dismissRequestSchema = filterSchema
  .extend({
    status: oneOrMore(z.enum(["uncertain"]))
      .optional()
      .describe("Held mail is `uncertain`."),
    all,
    dry_run: dryRun,
  })
  .refine(hasScope, needsScope);

export const holdRequestSchema = z.strictObject({ dry_run: dryRun });

export const pauseRequestSchema = z.strictObject({
  reason: filledLine(500).optional().describe("Why, for whoever looks at the status."),
});
