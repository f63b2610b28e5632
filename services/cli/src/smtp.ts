import { readFile } from "node:fs/promises";
import { createSecureContext } from "node:tls";
import type { Listener } from "@waybill/http";
import { type Accept, createAcceptAll } from "@waybill/send";
import { type Certificate, startSmtp } from "@waybill/smtp";
import type { SmtpSettings } from "./config/smtp.ts";
import { explainListenFailure } from "./listen-failure.ts";
import type { Context, RunningService } from "./services.ts";
import { withTeardown } from "./teardown.ts";
import { codeOf, UserError } from "./user-error.ts";

async function readPem(setting: string, file: string): Promise<string> {
  const text = await readFile(file, "utf8").catch((error: unknown) => {
    // The value stays out of the message: it may be the key itself, written where its file's name belongs.
    throw new UserError(`smtp.tls.${setting}: cannot be read (${codeOf(error)}); name a file that this user may read`);
  });
  // In place of an empty text, `smtp-server` would use its own certificate or key.
  if (!text.includes("-----BEGIN ")) throw new UserError(`smtp.tls.${setting}: is not PEM; name a file that is`);
  return text;
}

async function loadCertificate(tls: NonNullable<SmtpSettings["tls"]>): Promise<Certificate> {
  const certificate = { cert: await readPem("cert_file", tls.cert_file), key: await readPem("key_file", tls.key_file) };
  try {
    createSecureContext(certificate);
  } catch (error) {
    throw new UserError(`smtp.tls: cannot be used (${codeOf(error)}); give a certificate and its own unencrypted key`);
  }
  return certificate;
}

type SendingContext = Context & { accept: Accept };

async function listenForSmtp(context: SendingContext, { listen, tls }: SmtpSettings): Promise<Listener> {
  const certificate = tls && (await loadCertificate(tls));
  const smtpContext = { ...context, acceptAll: createAcceptAll(context) };
  return startSmtp(smtpContext, listen, certificate).catch((error: unknown) => {
    // SMTP is an extra in the sandbox, which prints the port that it got.
    if (context.sandbox && codeOf(error) === "EADDRINUSE") return startSmtp(smtpContext, { ...listen, port: 0 });
    return explainListenFailure(error, "smtp.listen", listen);
  });
}

/** The service with an SMTP listener, which stops before it. If the listener cannot start, the service is stopped. */
export function addSmtp(
  sending: RunningService,
  context: SendingContext,
  settings: SmtpSettings,
): Promise<RunningService> {
  return withTeardown(async (teardown) => {
    teardown.add(sending.stop);
    const listener = await listenForSmtp(context, settings);
    teardown.add(listener.close);
    return { ...sending, smtpUrl: listener.url, stop: teardown.run };
  });
}
