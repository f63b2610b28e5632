import { type Letter, recipientsOf } from "@waybill/core";
import { composeMime } from "../mime.ts";
import { tagsOf } from "../tags.ts";

/**
 * The form for `messages.mime`, whose `to` is the envelope. The field-by-field call would name an inline file after
 * its Content-ID and garble some display names. Never add `recipient-variables`, which makes the text a template.
 */
export async function toMailgunForm(letter: Letter, now: number): Promise<{ contentType: string; body: Uint8Array }> {
  const form = new FormData();
  for (const { email } of recipientsOf(letter.mail)) form.append("to", email);
  for (const [name, value] of Object.entries(tagsOf(letter))) form.append(`v:${name}`, value);
  for (const option of ["o:tracking", "o:tracking-clicks", "o:tracking-opens"]) form.append(option, "no");
  form.append("message", new Blob([await composeMime(letter, new Date(now))]), "message.mime");
  const encoded = new Response(form);
  return { contentType: encoded.headers.get("content-type") ?? "", body: new Uint8Array(await encoded.arrayBuffer()) };
}
