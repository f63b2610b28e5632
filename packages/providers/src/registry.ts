import { z } from "zod";
import { bird } from "./bird/index.ts";
import { mailgun } from "./mailgun/index.ts";
import { postmark } from "./postmark/index.ts";
import { resend } from "./resend/index.ts";
import { sendgrid } from "./sendgrid/index.ts";
import { ses } from "./ses/index.ts";
import { smtp } from "./smtp/index.ts";

/** Every provider type, under the name that `type:` gives it in the configuration. */
export const providerTypes = { ses, postmark, resend, bird, sendgrid, mailgun, smtp };

type Schema = (typeof providerTypes)[keyof typeof providerTypes]["schema"];

const schemas = Object.values(providerTypes).map((type) => type.schema) as [Schema, ...Schema[]];

/** One entry of `providers:`. */
export const providerSchema = z.discriminatedUnion("type", schemas, {
  error: `set type to one of ${Object.keys(providerTypes).join(", ")}`,
});

export type ProviderConfig = z.output<typeof providerSchema>;
