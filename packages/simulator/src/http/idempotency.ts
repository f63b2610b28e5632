import { createHash } from "node:crypto";
import { History } from "../history.ts";
import type { Clock } from "../types.ts";
import type { IdempotencyRules, Reply, Request } from "./api.ts";
import { refuse } from "./validate.ts";

export interface KeyUse {
  readonly key: string;
  readonly digest: string;
  readonly expiresAt: number;
  /** Absent while the first call is running. */
  reply?: Reply;
}

/** The idempotency keys that an account has seen, with their answers. */
export class IdempotencyKeys {
  readonly #rules: IdempotencyRules;
  readonly #clock: Clock;
  readonly #uses = new Map<string, KeyUse>();
  readonly #history: History<KeyUse>;

  constructor(rules: IdempotencyRules, clock: Clock, limit: number) {
    this.#rules = rules;
    this.#clock = clock;
    this.#history = new History(limit, (use) => this.#forget(use));
  }

  /** Undefined for a call without a key. */
  useOf(request: Request): KeyUse | undefined {
    const key = request.headers["idempotency-key"];
    if (typeof key !== "string") return undefined;
    if (key.length === 0 || key.length > this.#rules.maxKeyLength) refuse(this.#rules.invalidKey());
    const digest = createHash("sha256").update(request.path).update(request.body).digest("base64");
    return { key, digest, expiresAt: this.#clock.now() + this.#rules.lifetimeMs };
  }

  /** The answer to a repeat. For a new key it gives undefined, and holds the key until `finish`. */
  begin(use: KeyUse): Reply | undefined {
    const first = this.#uses.get(use.key);
    if (!first || first.expiresAt <= this.#clock.now()) {
      this.#history.add(use);
      this.#uses.set(use.key, use);
      return undefined;
    }
    if (first.digest !== use.digest) return this.#rules.otherBody();
    if (!first.reply) return this.#rules.inProgress();
    return { ...first.reply, headers: { ...first.reply.headers, ...this.#rules.replayHeaders } };
  }

  finish(use: KeyUse, reply: Reply): void {
    if (reply.status < 300 || (reply.status < 500 && this.#rules.storesRefusals)) use.reply = reply;
    else this.#forget(use);
  }

  #forget(use: KeyUse): void {
    if (this.#uses.get(use.key) === use) this.#uses.delete(use.key);
  }
}
