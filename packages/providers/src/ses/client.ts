import type * as Sdk from "@aws-sdk/client-sesv2";
import { preload } from "../preload.ts";
import { deadlineBeforeSending, type Exchange, type Transport } from "../transport.ts";
import type { SesConfig } from "./settings.ts";

type Command = { input: object };

export interface SesClient {
  /** The SDK builds and signs the command's request, and our transport sends it. */
  call(build: (sdk: typeof Sdk) => Command, signal: AbortSignal): Promise<Exchange>;
  close(): Promise<void>;
}

interface SignedRequest {
  method: string;
  path: string;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

export function createSesClient(config: SesConfig, transport: Transport): SesClient {
  const { region, access_key_id: accessKeyId, secret_access_key: secretAccessKey } = config;
  const endpoint = config.base_url ?? `https://email.${region}.amazonaws.com${region.startsWith("cn-") ? ".cn" : ""}`;
  const { origin } = new URL(endpoint);
  // Passing a signal to the SDK would switch its middleware cache off, so a call is found again by its input.
  // A WeakMap would keep each mail in memory until a full collection.
  const senders = new Map<object, (request: SignedRequest) => Promise<Exchange>>();

  const loading = preload(async () => {
    // The SDK warns on Node 20 about its own later releases. Ours is pinned, and the warning would break up JSON logs.
    process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
    const sdk = await import("@aws-sdk/client-sesv2");
    const client = new sdk.SESv2Client({
      region,
      credentials: accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey } : undefined,
      // SES has no idempotency key, so each of the SDK's retries could be another copy.
      maxAttempts: 1,
      cacheMiddleware: true,
      // Left unset, these would be read from the environment or ~/.aws/config.
      endpoint,
      useFipsEndpoint: false,
      useDualstackEndpoint: false,
      defaultsMode: "standard",
      retryMode: "standard",
    });
    // Ends the SDK's work once the request is signed. The answer's headers go back, for its clock correction.
    client.middlewareStack.add(
      () => async (args) => {
        const exchange = await senders.get(args.input)?.(args.request as SignedRequest);
        const response = exchange?.kind === "answered" && { statusCode: exchange.status, headers: exchange.headers };
        return { response: response || {}, output: { $metadata: {} } };
      },
      { step: "deserialize", priority: "high", name: "waybillTransport" },
    );
    return { sdk, client };
  });

  async function call(build: (sdk: typeof Sdk) => Command, signal: AbortSignal): Promise<Exchange> {
    const { sdk, client } = await loading;
    if (signal.aborted) return deadlineBeforeSending;
    const command = build(sdk);
    return new Promise((resolve) => {
      // The credential chain can hang, and takes no signal.
      const onDeadline = (): void => resolve({ kind: "unsent", reason: "got no AWS credentials before the deadline" });
      signal.addEventListener("abort", onDeadline);
      senders.set(command.input, ({ method, path, headers, body }) => {
        senders.delete(command.input);
        signal.removeEventListener("abort", onDeadline);
        const exchange = transport.request({ method, url: origin + path, headers, body, signal });
        resolve(exchange);
        return exchange;
      });
      // Has no effect once the request is with the transport, whose result then stands.
      client.send(command as Sdk.SendEmailCommand).catch((error: Error) => {
        senders.delete(command.input);
        signal.removeEventListener("abort", onDeadline);
        const what =
          error.name === "CredentialsProviderError" ? "has no AWS credentials" : "could not sign the request";
        resolve({ kind: "unsent", reason: `${what} (${error.name})` });
      });
    });
  }

  return { call, close: async () => (await loading).client.destroy() };
}
