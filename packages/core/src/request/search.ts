// The public form of what reads the log and changes the suppression list, for query strings and command flags alike.
import { z } from "zod";
import { canonicalAddress } from "../address.ts";
import { bounceClasses, eventTypes } from "../events.ts";
import { isId } from "../id.ts";
import type { SuppressionReason } from "../message/link.ts";
import { filledLine, reject } from "./fields.ts";
import { filterSchema, oneOrMore } from "./filter.ts";
import { parseMailbox } from "./mailbox.ts";

export const maxPageRows = 1000;

const words = filledLine(2048);
const yesOrNo = z.enum(["true", "false"]).transform((value) => value === "true");
const reason = z.enum(["hard_bounce", "complaint", "provider_list", "manual"] satisfies SuppressionReason[]);

/** Looser than for sending, since providers report on any address. A look-up of nonsense would read as "no such mail". */
const addressToFind = words.refine(
  (text) => /^\S+@\S+$/.test(canonicalAddress(text)),
  "must be an e-mail address; in a URL, write a + as %2B",
);

const addressToBlock = z.string().transform((text, context) => {
  const result = parseMailbox(text);
  return result.ok ? result.mailbox.email : reject(context, result.message);
});

export const pageFields = {
  cursor: words.optional(),
  limit: z
    .string()
    .refine((text) => /^[1-9]\d*$/.test(text) && Number(text) <= maxPageRows, `must be from 1 to ${maxPageRows}`)
    .transform(Number)
    .optional(),
};

export const messageSearchSchema = filterSchema.extend({
  /** A search box. */
  q: words.optional(),
  recipient: addressToFind.optional(),
  possible_duplicate: yesOrNo.optional(),
});

export const eventSearchSchema = filterSchema
  .pick({ provider_message_id: true, provider: true, app: true, since: true, until: true })
  .extend({
    message_id: z.string().refine(isId, "must be a message id").optional(),
    recipient: addressToFind.optional(),
    type: oneOrMore(z.enum(eventTypes)).optional(),
    bounce_class: z.enum(bounceClasses).optional(),
    linked: yesOrNo.optional(),
  });

export const suppressionSearchSchema = filterSchema
  .pick({ since: true, until: true })
  .extend({ address: addressToFind.optional(), reason: reason.optional() });

export const suppressSchema = z.strictObject({ address: addressToBlock, reason: reason.optional() });
export const liftSchema = z.strictObject({ address: addressToFind });
export const suppressionImportSchema = z.strictObject({ column: words.optional(), reason: reason.optional() });

export type MessageSearchFields = z.output<typeof messageSearchSchema>;
export type EventSearchFields = z.output<typeof eventSearchSchema>;
export type SuppressionSearchFields = z.output<typeof suppressionSearchSchema>;
