import { setTimeout as sleep } from "node:timers/promises";
import { Agent } from "undici";

export interface Answer {
  /** 0 when no answer came. */
  status: number;
  body: string;
}

export interface Accepted {
  id: string;
  acceptedAt: number;
}

const answerTimeoutMs = 15_000;
const retryAfterMs = 250;
const patienceMs = 120_000;
const tickMs = 10;

/** An app that spreads its calls over the API ports. */
export class Client {
  /** Calls to `/send` that had to be made again. */
  retries = 0;
  readonly #agent = new Agent({ headersTimeout: answerTimeoutMs, bodyTimeout: answerTimeoutMs });
  readonly #apiUrls: string[];
  readonly #key: string;
  #turn = 0;

  constructor(apiUrls: string[], key: string) {
    this.#apiUrls = apiUrls;
    this.#key = key;
  }

  async post(origin: string, path: string, headers: Record<string, string>, body: string): Promise<Answer> {
    try {
      const answer = await this.#agent.request({ origin, path, method: "POST", headers, body });
      return { status: answer.statusCode, body: await answer.body.text() };
    } catch (error) {
      return { status: 0, body: String(error) };
    }
  }

  /** One call to `/send`. */
  sendOnce(mail: object, idempotencyKey?: string): Promise<Answer> {
    return this.call("/send", mail, idempotencyKey);
  }

  /** One POST to the API. */
  call(path: string, body: object, idempotencyKey?: string): Promise<Answer> {
    const headers = {
      authorization: `Bearer ${this.#key}`,
      "content-type": "application/json",
      ...(idempotencyKey && { "idempotency-key": idempotencyKey }),
    };
    const origin = this.#apiUrls[this.#turn++ % this.#apiUrls.length] as string;
    return this.post(origin, path, headers, JSON.stringify(body));
  }

  /** Calls again under the same key after a 503 or a broken connection, and gives the first other answer. */
  async sendPatiently(mail: object, idempotencyKey: string): Promise<Answer> {
    const deadline = Date.now() + patienceMs;
    for (;;) {
      const answer = await this.sendOnce(mail, idempotencyKey);
      if ((answer.status !== 0 && answer.status !== 503) || this.#agent.destroyed || Date.now() > deadline)
        return answer;
      this.retries++;
      await sleep(retryAfterMs);
    }
  }

  /** One call to `/send` that must be accepted. */
  async send(mail: object): Promise<Accepted> {
    const { status, body } = await this.sendOnce(mail);
    if (status !== 202) throw new Error(`/send answered ${status}: ${body}`);
    return { id: JSON.parse(body).id, acceptedAt: Date.now() };
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }
}

export interface Load {
  total: number;
  /** Asked again and again, with the number of jobs not yet started. Default: as fast as they finish. */
  perSecond?: (remaining: number) => number;
  /** Default 256. */
  mostOpen?: number;
}

/** Runs numbered jobs, and gives their results in order. The first failure ends the load. */
export async function generate<T>(load: Load, job: (number: number) => Promise<T>): Promise<T[]> {
  const { total, perSecond, mostOpen = 256 } = load;
  const results: T[] = [];
  let started = 0;
  let open = 0;
  let due = perSecond ? 1 : total;
  let failure: { error: unknown } | undefined;

  function startDue(): void {
    while (!failure && open < mostOpen && started < Math.min(total, Math.floor(due))) {
      const number = started++;
      open++;
      job(number)
        .then((result) => (results[number] = result))
        .catch((error: unknown) => (failure ??= { error }))
        .finally(() => {
          open--;
          startDue();
        });
    }
  }

  for (let tickedAt = performance.now(); open > 0 || (started < total && !failure); await sleep(tickMs)) {
    const now = performance.now();
    if (perSecond) due = Math.min(due + (perSecond(total - started) * (now - tickedAt)) / 1000, started + mostOpen);
    tickedAt = now;
    startDue();
  }
  if (failure) throw failure.error;
  return results;
}

/** The value that this share of the values does not exceed. */
export function percentile(values: number[], share: number): number {
  const value = values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
  if (value === undefined) throw new Error("Nothing was measured");
  return value;
}
