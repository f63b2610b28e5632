import type { EmailSendBatchResult } from "@messagebird/sdk";
import { z } from "zod";
import type { Backend } from "../../backend.ts";
import {
  decodeAddress,
  decodeHeaders,
  domainOf,
  extensionOf,
  isAcceptable,
  recipientsOf,
  toAddress,
} from "../../decode.ts";
import type { Request, Send } from "../../http/api.ts";
import { base64, check, decoded, headerName, oneLine, readJson, refuse, tagText } from "../../http/validate.ts";
import type { Submission } from "../../provider.ts";
import { isPlaceholder } from "../../recipients.ts";
import type { Mail } from "../../types.ts";
import { error, newId } from "./errors.ts";
import { type BirdSettings, messageOf } from "./message.ts";

const RESERVED_HEADER =
  /^(from|to|cc|bcc|reply-to|subject|content-type|content-transfer-encoding|dkim-signature|received|return-path)$/i;
/** Bird refuses "executable and script types" without listing them; these are the plain cases. */
const REFUSED_EXTENSIONS = new Set(["exe", "bat", "cmd", "com", "scr", "msi", "vbs", "js", "ps1"]);
const BAD_ADDRESS = "Must be a valid email address";

const address = z.union(
  [
    z
      .strictObject({ email: z.string().refine(isAcceptable, BAD_ADDRESS), name: oneLine.optional() })
      .transform(({ email, name }) => toAddress(email, name)),
    decoded(decodeAddress, BAD_ADDRESS),
  ],
  BAD_ADDRESS,
);

const messageSchema = z
  .strictObject({
    from: address,
    to: z.array(address).min(1).max(50),
    cc: z.array(address).max(50).default([]),
    bcc: z.array(address).max(50).default([]),
    reply_to: z.array(address).max(25).default([]),
    subject: oneLine.min(1).max(998),
    html: z.string().optional(),
    text: z.string().optional(),
    category: z.enum(["transactional", "marketing"]).default("marketing"),
    headers: z
      .record(headerName, oneLine.max(998))
      .refine((headers) => Object.keys(headers).length <= 25, "At most 25 headers")
      .refine((headers) => !Object.keys(headers).some((name) => RESERVED_HEADER.test(name)), "A header is reserved")
      .default({}),
    tags: z
      .array(z.strictObject({ name: tagText.max(32), value: tagText.max(64) }))
      .max(20)
      .refine((tags) => new Set(tags.map(({ name }) => name)).size === tags.length, "Tag names must be unique")
      .optional(),
    metadata: z
      .record(z.string(), z.unknown())
      .refine((metadata) => Buffer.byteLength(JSON.stringify(metadata)) <= 2048, "At most 2 KB")
      .optional(),
    attachments: z
      .array(
        z.strictObject({
          filename: z
            .string()
            .min(1)
            .refine((name) => !REFUSED_EXTENSIONS.has(extensionOf(name)), "This file type is not allowed"),
          content: base64,
          content_type: z.string().optional(),
          content_id: z.string().optional(),
        }),
      )
      .max(20)
      .default([]),
    track_opens: z.boolean().default(true),
    track_clicks: z.boolean().default(true),
  })
  .refine(({ html, text }) => html || text, { path: ["html"], message: "One of html and text is required" })
  .refine(
    ({ category, headers }) =>
      category !== "marketing" || !Object.keys(headers).some((name) => /^list-unsubscribe(-post)?$/i.test(name)),
    { path: ["headers"], message: "List-Unsubscribe is reserved on marketing sends" },
  );
const batchSchema = z.strictObject({ messages: z.array(messageSchema).min(1).max(100) });

function read<Value>(schema: z.ZodType<Value>, request: Request, { random }: Backend<BirdSettings>): Value {
  const input = readJson(request, () => error(random, "InvalidRequest", "The body is not valid JSON."));
  return check(schema, input, ({ field, message }) => {
    const param = field.replace(/\.(\d+)/g, "[$1]");
    return error(random, "ValidationError", "The request is not valid.", { param, details: [{ param, message }] });
  });
}

function submissionOf(
  message: z.output<typeof messageSchema>,
  backend: Backend<BirdSettings>,
): Submission<BirdSettings> {
  const { random } = backend;
  const { category, track_opens, track_clicks, tags, metadata, headers, ...content } = message;
  const mail: Mail = { ...content, headers: decodeHeaders(Object.entries(headers)) };
  const recipients = recipientsOf(mail);
  if (!backend.isVerified(mail.from.email)) {
    refuse(
      error(random, "DomainNotVerified", `The domain ${domainOf(mail.from.email)} is not verified.`, { param: "from" }),
    );
  }
  if (backend.options.refusePlaceholderDomains && recipients.some(isPlaceholder)) {
    refuse(error(random, "RecipientDomainNotAllowed", "A recipient's domain cannot receive mail.", { param: "to" }));
  }
  return {
    providerMessageId: newId("em", random),
    mail,
    recipients,
    tags: Object.fromEntries((tags ?? []).map(({ name, value }) => [name, value])),
    settings: { category, track_opens, track_clicks, tags, metadata },
  };
}

function accepted(
  submissions: Submission<BirdSettings>[],
  body: unknown,
  { random }: Backend<BirdSettings>,
): Send<BirdSettings> {
  return { submissions, reply: { status: 202, headers: { "x-request-id": newId("req", random) }, body } };
}

export function sendOne(request: Request, backend: Backend<BirdSettings>): Send<BirdSettings> {
  const submission = submissionOf(read(messageSchema, request, backend), backend);
  return accepted(
    [submission],
    messageOf({ ...submission, takenAt: backend.clock.now() }, submission.mail, []),
    backend,
  );
}

export function sendBatch(request: Request, backend: Backend<BirdSettings>): Send<BirdSettings> {
  const submissions = read(batchSchema, request, backend).messages.map((message) => submissionOf(message, backend));
  const body: EmailSendBatchResult = {
    data: submissions.map(({ providerMessageId, settings }) => ({
      id: providerMessageId,
      status: "accepted",
      category: settings.category,
    })),
  };
  return accepted(submissions, body, backend);
}
