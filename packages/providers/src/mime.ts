import { domainOf, type Letter, type Mailbox } from "@waybill/core";
import MailComposer from "nodemailer/lib/mail-composer";

const toAddress = ({ email, name = "" }: Mailbox): { name: string; address: string } => ({ name, address: email });

/** The first 48 bits of a UUIDv7 are the time it was made. */
const timeOf = (id: string): Date => new Date(Number.parseInt(id.replace("-", "").slice(0, 12), 16) || 0);

/** The letter as a whole 7-bit MIME message, without its Bcc. The same arguments always give the same bytes. */
export function composeMime({ id, attempt, mail }: Letter, date = timeOf(id)): Promise<Buffer> {
  const ownMessageId = Object.entries(mail.headers).find(([name]) => name.toLowerCase() === "message-id")?.[1];
  const composer = new MailComposer({
    from: toAddress(mail.from),
    to: mail.to.map(toAddress),
    cc: mail.cc.map(toAddress),
    replyTo: mail.reply_to.map(toAddress),
    subject: mail.subject,
    text: mail.text,
    html: mail.html,
    headers: Object.entries(mail.headers).map(([key, value]) => ({ key, value })),
    attachments: mail.attachments.map((attachment) => ({
      filename: attachment.filename,
      content: Buffer.from(attachment.content, "base64"),
      contentType: attachment.content_type,
      cid: attachment.content_id,
      contentDisposition: attachment.content_id ? "inline" : "attachment",
      contentTransferEncoding: "base64",
    })),
    messageId: ownMessageId ?? `<${id}.${attempt}@${domainOf(mail.from.email)}>`,
    date,
    baseBoundary: id,
    newline: "win",
    disableFileAccess: true,
    disableUrlAccess: true,
  });
  return composer.compile().build();
}
