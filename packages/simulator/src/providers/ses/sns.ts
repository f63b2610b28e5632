import { sign } from "node:crypto";
import { createServer } from "node:http";
import type { Backend } from "../../backend.ts";
import { isoTime } from "../../clock.ts";
import { LOOPBACK, listen } from "../../listener.ts";
import type { Webhook, WebhookFormat } from "../../provider.ts";
import type { WebhookRequest } from "../../types.ts";
import { certificateFor, type SigningKey, signingKey } from "./certificate.ts";
import { ACCOUNT_ID, REGION, type SesSettings } from "./names.ts";

const AWS_ORIGIN = `https://sns.${REGION}.amazonaws.com`;
const SIGNED_FIELDS = ["Message", "MessageId", "Subject", "SubscribeURL", "Timestamp", "Token", "TopicArn", "Type"];

type Fields = Record<string, string> & { Type: string; MessageId: string };

export interface Topic {
  readonly arn: string;
  /** Serves what the envelopes' AWS URLs name, at the same path and query. It stays up while SES is down. */
  readonly url: string;
  readonly retryRules: Pick<WebhookFormat, "retries" | "retryDelaysMs">;
  /** The key is made in the background. Nothing can be published until this resolves. */
  readonly ready: Promise<void>;
  notification(message: string): Webhook;
  close(): Promise<void>;
}

export async function startTopic(backend: Backend<SesSettings>): Promise<Topic> {
  const { options, random, clock, outbox } = backend;
  const arn = `arn:aws:sns:${REGION}:${ACCOUNT_ID}:${options.name.replace(/[^\w-]/g, "-")}`;
  const subscriptionArn = `${arn}:${random.uuid()}`;
  const token = random.hex(64);
  const version = options.snsSignatureVersion ?? 1;
  const retryRules = {
    retryDelaysMs: options.snsRetryDelaysMs ?? [20_000, 20_000, 20_000],
    retries: (status: number) => status >= 500 || status === 429,
  };
  let key: SigningKey;
  let certificate: Promise<string> | undefined;
  const certificatePath = (): string => `/SimpleNotificationService-${key.id}.pem`;

  function signed(fields: Fields): WebhookRequest {
    const text = SIGNED_FIELDS.map((name) => (name in fields ? `${name}\n${fields[name]}\n` : "")).join("");
    const envelope = {
      ...fields,
      SignatureVersion: String(version),
      Signature: sign(version === 1 ? "sha1" : "sha256", Buffer.from(text), key.privateKey).toString("base64"),
      SigningCertURL: AWS_ORIGIN + certificatePath(),
    };
    const headers = {
      "content-type": "text/plain; charset=UTF-8",
      "user-agent": "Amazon Simple Notification Service Agent",
      "x-amz-sns-message-type": fields.Type,
      "x-amz-sns-message-id": fields.MessageId,
      "x-amz-sns-topic-arn": arn,
      ...(fields.Type === "Notification" && { "x-amz-sns-subscription-arn": subscriptionArn }),
    };
    return { headers, body: JSON.stringify(envelope) };
  }

  /** Signed at its first try and never again: a retry has the same id, timestamp and signature. */
  function webhook(Type: string, content: Record<string, string>): Webhook {
    const fields = { Type, MessageId: random.uuid(), TopicArn: arn, Timestamp: isoTime(clock.now()), ...content };
    let request: WebhookRequest | undefined;
    return () => {
      request ??= signed(fields);
      return request;
    };
  }

  function askForConfirmation(): void {
    const confirmation = webhook("SubscriptionConfirmation", {
      Token: token,
      Message: `You have chosen to subscribe to the topic ${arn}.\nTo confirm the subscription, visit the SubscribeURL included in this message.`,
      SubscribeURL: `${AWS_ORIGIN}/?Action=ConfirmSubscription&TopicArn=${arn}&Token=${token}`,
    });
    outbox.hold(true);
    void outbox.add([{ webhook: confirmation, events: [], format: retryRules }]);
  }

  const ready = signingKey(options.snsKeyBits ?? 2048).then((made) => {
    key = made;
    if (options.snsConfirmSubscription) askForConfirmation();
  });
  // The confirmation counts as pending from the start, so that nobody takes the quiet for completion.
  if (options.snsConfirmSubscription) await ready;

  const server = createServer(async (request, response) => {
    await ready;
    const query = new URLSearchParams(request.url?.replace(/^\/\?/, ""));
    if (request.url === certificatePath()) {
      certificate ??= certificateFor(key, backend.createdAt);
      const pem = await certificate;
      response.writeHead(200, { "content-type": "text/plain" }).end(pem);
    } else if (
      query.get("Action") === "ConfirmSubscription" &&
      query.get("TopicArn") === arn &&
      query.get("Token") === token
    ) {
      outbox.hold(false);
      const result = `<ConfirmSubscriptionResult><SubscriptionArn>${subscriptionArn}</SubscriptionArn></ConfirmSubscriptionResult>`;
      response.writeHead(200, { "content-type": "text/xml" });
      response.end(
        `<ConfirmSubscriptionResponse xmlns="http://sns.amazonaws.com/doc/2010-03-31/">${result}</ConfirmSubscriptionResponse>`,
      );
    } else {
      response.writeHead(404).end();
    }
  });
  const listener = await listen(server);

  return {
    arn,
    url: `http://${LOOPBACK}:${listener.port}`,
    retryRules,
    ready,
    notification: (Message) =>
      webhook("Notification", {
        Subject: "Amazon SES Email Event Notification",
        Message,
        UnsubscribeURL: `${AWS_ORIGIN}/?Action=Unsubscribe&SubscriptionArn=${subscriptionArn}`,
      }),
    close: listener.close,
  };
}
