import { extname } from "node:path/posix";
import mime from "mime";
import { z } from "zod";
import type { Attachment } from "../mail.ts";
import { checkedString, filledLine, line, list, optional, reject } from "./fields.ts";
import { sendLimits } from "./limits.ts";
import { tooLong } from "./text.ts";

const maxLabelLength = sendLimits.attachmentLabelLength;

const decoded = Buffer.alloc(12 * 1024);
const blockLength = (decoded.length / 3) * 4;

/** The text from its first block that is not all base64 digits. A round trip is several times faster than a pattern. */
function afterWholeBlocks(text: string): string {
  for (let start = 0; ; start += blockLength) {
    const block = text.slice(start, start + blockLength);
    const isWhole = decoded.write(block, "base64") === decoded.length && decoded.toString("base64") === block;
    if (!isWhole) return text.slice(start);
  }
}

/** The text as padded base64, if it is base64. */
function asPaddedBase64(text: string): string | undefined {
  const rest = afterWholeBlocks(text);
  const end = rest.search(/[^A-Za-z0-9+/]/);
  if (end !== -1) return text.length % 4 === 0 && ["=", "=="].includes(rest.slice(end)) ? text : undefined;
  // Without padding, it must end as an encoder ends it. Most cut-off files and plain words do not.
  const ending = text.slice(text.length - (text.length % 4));
  const padded = Buffer.from(ending, "base64").toString("base64");
  return padded.startsWith(ending) ? text + padded.slice(ending.length) : undefined;
}

const lineFeed = 0x0a;
const carriageReturn = 0x0d;

/** Works on bytes: `replace` takes seconds on 25 MB of very short lines. */
function withoutLineBreaks(text: string): string {
  const bytes = Buffer.from(text);
  let kept = 0;
  for (let index = 0; index < bytes.length; index++) {
    const byte = bytes[index] as number;
    if (byte !== lineFeed && byte !== carriageReturn) bytes[kept++] = byte;
  }
  return bytes.toString("latin1", 0, kept);
}

const content = z.string().transform((text, context) => {
  if (text.length > sendLimits.requestBytes) return reject(context, tooLong(sendLimits.requestBytes));
  if (text.startsWith("data:"))
    return reject(context, "must be base64 alone, not a data URI: drop all up to the comma");
  const unwrapped = text.includes("\n") ? withoutLineBreaks(text) : text;
  return asPaddedBase64(unwrapped) ?? reject(context, "must be standard base64 (A-Z a-z 0-9 + /), and complete");
});

const token = "[\\w!#$%&'*+.^`|~-]+";
const mediaType = new RegExp(`^${token}/${token}(?: *; *${token}=(?:${token}|"[ !#-\\[\\]-~]*"))*$`);

const contentType = checkedString(maxLabelLength, (value) => {
  if (!mediaType.test(value)) return "must be a media type such as application/pdf or text/csv; charset=utf-8";
  return /^multipart\//i.test(value) ? "must not be a multipart type" : undefined;
});

const contentId = line(maxLabelLength).transform((value, context) => {
  const bare = value.replace(/^cid:/i, "").replace(/^<(.*)>$/, "$1");
  return /^[!-;=?-~]+$/.test(bare) ? bare : reject(context, "must be printable ASCII without spaces or angle brackets");
});

export const attachmentSchema = z
  .strictObject({
    filename: filledLine(maxLabelLength).describe("The name that the recipient sees."),
    content: content.meta({ description: "The bytes in base64. Padding and line breaks are optional." }),
    content_type: optional(contentType).describe("A media type. By default, the one for the file name's extension."),
    content_id: optional(contentId).describe("Makes the file inline, for the HTML to show as `cid:` and this id."),
  })
  .transform(
    ({ filename, content, content_type, content_id }): Attachment => ({
      filename,
      content,
      content_type: content_type ?? mime.getType(extname(filename)) ?? "application/octet-stream",
      ...(content_id && { content_id }),
    }),
  );

export const attachmentsSchema = list(attachmentSchema, sendLimits.attachments).transform((attachments, context) => {
  const seen = new Set<string>();
  for (const [index, { content_id }] of attachments.entries()) {
    if (!content_id) continue;
    if (seen.has(content_id)) reject(context, "is already used by another attachment", index, "content_id");
    seen.add(content_id);
  }
  return attachments;
});
