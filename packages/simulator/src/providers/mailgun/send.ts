import type { Backend } from "../../backend.ts";
import { decodeEnveloped, domainOf, isAcceptable } from "../../decode.ts";
import type { Request, Send } from "../../http/api.ts";
import { refuse } from "../../http/validate.ts";
import { error, notAllowed } from "./errors.ts";

/** What the domain would do to the mail. Both are on unless the send says otherwise. */
export interface Settings {
  clickTracking: boolean;
  openTracking: boolean;
}

const PLAYED_FIELD = /^(to|message|v:.+|o:tracking(-clicks|-opens)?)$/;

function readForm({ headers, body }: Request): Promise<FormData> {
  const response = new Response(body, { headers: { "content-type": headers["content-type"] ?? "" } });
  return response.formData().catch(() => refuse(error(400, "Invalid request content type")));
}

export async function sendMime(request: Request, domain: string, backend: Backend<Settings>): Promise<Send<Settings>> {
  const form = await readForm(request);
  const unplayed = [...form.keys()].find((name) => !PLAYED_FIELD.test(name));
  if (unplayed) refuse(error(400, `The simulator does not play the ${unplayed} parameter`));
  const message = form.get("message");
  if (!(message instanceof Blob)) refuse(error(400, "'message' parameter is not a file"));
  const recipients = form.getAll("to").map(String);
  if (recipients.length === 0) refuse(error(400, "to parameter is missing"));
  if (!recipients.every(isAcceptable)) {
    refuse(error(400, "to parameter is not a valid address. please check documentation"));
  }
  const mail = await decodeEnveloped(Buffer.from(await message.arrayBuffer()), recipients);
  if (!backend.isVerified(mail.from.email)) {
    refuse(notAllowed(403, domainOf(mail.from.email), "the domain is unverified"));
  }

  const variables = [...form].filter(([name]) => name.startsWith("v:"));
  const tags = Object.fromEntries(variables.map(([name, value]) => [name.slice(2), String(value)]));
  const isOn = (option: string): boolean => (form.get(option) ?? form.get("o:tracking")) !== "no";
  const settings = { clickTracking: isOn("o:tracking-clicks"), openTracking: isOn("o:tracking-opens") };
  const providerMessageId = `${backend.random.hex(24)}@${domain}`;
  return {
    submissions: [{ providerMessageId, mail, recipients, tags, settings }],
    reply: { status: 200, body: { id: `<${providerMessageId}>`, message: "Queued. Thank you." } },
  };
}
