import type { Adapter, Clock } from "@waybill/core";
import { createGithubVerifier, createStripeVerifier, createWebhookVerifier, type Verifier } from "@waybill/signatures";
import { z } from "zod";
import { listSetting, signedWebhookSetting, textSetting } from "../settings.ts";
import { receiveVerified } from "../signed-webhook.ts";
import { readSmtpEvents } from "./events.ts";

const secretRemedy = "give a secret of 16 characters or more, with no spaces in it";

export const webhookSetting = z
  .discriminatedUnion(
    "scheme",
    [
      signedWebhookSetting.unwrap().extend({ scheme: z.literal("standard").optional() }),
      z.strictObject({
        scheme: z.enum(["stripe", "github"]),
        secrets: listSetting(textSetting(/^\S{16,}$/, secretRemedy), "list the signing secrets"),
        header: textSetting(/^[\w-]+$/, "give the name of a header")
          .toLowerCase()
          .optional()
          .describe("The header that holds the signature, if not the scheme's usual one."),
      }),
    ],
    { error: "set scheme to standard, stripe or github" },
  )
  .optional()
  .describe("How events about its mail are verified. Without it, none is accepted.");

type WebhookConfig = NonNullable<z.output<typeof webhookSetting>>;

function verifierFor(webhook: WebhookConfig): Verifier {
  if (webhook.scheme === "stripe") return createStripeVerifier(webhook.secrets, webhook.header);
  if (webhook.scheme === "github") return createGithubVerifier(webhook.secrets, webhook.header);
  return createWebhookVerifier(webhook.secrets, "webhook-");
}

export const receiveEvents = (webhook: WebhookConfig, clock: Clock): Adapter["receive"] =>
  receiveVerified(verifierFor(webhook), clock, readSmtpEvents);
