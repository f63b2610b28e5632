import { decodeWords } from "postal-mime";
import { z } from "zod";
import type { Backend } from "../../backend.ts";
import { decodeHeaders, isAcceptable, recipientsOf, toAddress } from "../../decode.ts";
import type { Request, Send } from "../../http/api.ts";
import { base64, check, headerName, oneLine, readJson, refuse } from "../../http/validate.ts";
import type { Address, Mail } from "../../types.ts";
import { error } from "./errors.ts";

/** What the account would do to the mail. All of it is on unless the send says otherwise. */
export interface Settings {
  clickTracking: boolean;
  openTracking: boolean;
  subscriptionTracking: boolean;
  analytics: boolean;
  footer: boolean;
}

const RESERVED =
  /^(x-sg-e?id|received|dkim-signature|content-(type|transfer-encoding)|to|from|subject|reply-to|b?cc)$/i;
const QUOTED = /^"((?:[^"\\]|\\.)*)"$/;

const address = z.strictObject({
  email: z.string().refine(isAcceptable, "Does not contain a valid address."),
  name: oneLine.optional(),
});
const recipients = z
  .array(address.refine(({ name = "" }) => QUOTED.test(name) || !/[,;]/.test(name), "A name cannot hold , or ;"))
  .min(1);
const ascii = z.string().regex(/^[ -~]*$/, "Must be encoded as ASCII.");
const toggle = z.strictObject({ enable: z.boolean(), enable_text: z.boolean().optional() }).optional();

const mailSchema = z.strictObject({
  personalizations: z.tuple([
    z.strictObject({ to: recipients, cc: recipients.optional(), bcc: recipients.optional() }),
  ]),
  from: address,
  reply_to_list: z.array(address).min(1).optional(),
  subject: oneLine.min(1),
  content: z
    .array(z.strictObject({ type: z.enum(["text/plain", "text/html"]), value: z.string().min(1) }))
    .min(1)
    .refine((parts) => parts.findLastIndex(({ type }) => type === "text/plain") <= 0, "text/plain must be first."),
  headers: z
    .record(
      headerName.refine((name) => !RESERVED.test(name)),
      ascii,
    )
    .optional(),
  attachments: z
    .array(
      z.strictObject({
        filename: ascii.min(1),
        content: base64,
        type: z.string().regex(/^[^;\r\n]+$/, "Cannot contain ';', or CRLF characters."),
        disposition: z.enum(["inline", "attachment"]),
        content_id: z.string().optional(),
      }),
    )
    .min(1)
    .optional(),
  custom_args: z.record(z.string(), z.string()).optional(),
  tracking_settings: z
    .strictObject({ click_tracking: toggle, open_tracking: toggle, subscription_tracking: toggle, ganalytics: toggle })
    .optional(),
  mail_settings: z.strictObject({ footer: toggle }).optional(),
});

function unquoted(list: Address[] = []): Address[] {
  return list.map(({ email, name = "" }) => toAddress(email, QUOTED.exec(name)?.[1]?.replace(/\\(.)/g, "$1") ?? name));
}

export function send(request: Request, backend: Backend<Settings>): Send<Settings> {
  const input = readJson(request, () => error(400, "Bad Request"));
  const body = check(mailSchema, input, ({ field, message }) => error(400, message, field));
  if (!backend.isVerified(body.from.email)) {
    refuse(error(403, "The from address does not match a verified Sender Identity.", "from"));
  }
  const [{ to, cc, bcc }] = body.personalizations;
  const mail: Mail = {
    from: body.from,
    to: unquoted(to),
    cc: unquoted(cc),
    bcc: unquoted(bcc),
    reply_to: body.reply_to_list ?? [],
    subject: body.subject,
    html: body.content.find(({ type }) => type === "text/html")?.value,
    text: body.content.find(({ type }) => type === "text/plain")?.value,
    headers: decodeHeaders(Object.entries(body.headers ?? {})),
    attachments: (body.attachments ?? []).map(({ filename, content, type, content_id }) => ({
      filename: decodeWords(filename),
      content,
      content_type: type,
      content_id,
    })),
  };
  const tracking = body.tracking_settings;
  const settings = {
    clickTracking: tracking?.click_tracking?.enable !== false || tracking.click_tracking.enable_text !== false,
    openTracking: tracking?.open_tracking?.enable !== false,
    subscriptionTracking: tracking?.subscription_tracking?.enable !== false,
    analytics: tracking?.ganalytics?.enable !== false,
    footer: body.mail_settings?.footer?.enable !== false,
  };
  const providerMessageId = backend.random.bytes(16).toString("base64url");
  return {
    submissions: [{ providerMessageId, mail, recipients: recipientsOf(mail), tags: body.custom_args ?? {}, settings }],
    reply: { status: 202, headers: { "x-message-id": providerMessageId } },
  };
}
