import { accountsOf, type StartAccount } from "../account.ts";
import { bird } from "./bird/index.ts";
import { mailgun } from "./mailgun/index.ts";
import { postmark } from "./postmark/index.ts";
import { resend } from "./resend/index.ts";
import { sendgrid } from "./sendgrid/index.ts";
import { ses } from "./ses/index.ts";
import { smtp } from "./smtp/index.ts";

export const providers = new Map<string, StartAccount>([
  ["ses", accountsOf(ses)],
  ["postmark", accountsOf(postmark)],
  ["resend", accountsOf(resend)],
  ["bird", accountsOf(bird)],
  ["sendgrid", accountsOf(sendgrid)],
  ["mailgun", accountsOf(mailgun)],
  ["smtp", accountsOf(smtp)],
]);
