import { encodedBytes } from "./decode.ts";
import { History } from "./history.ts";
import type { Copy, Mail, SimulatedEvent } from "./types.ts";

const KEPT_MAIL_BYTES = 128 * 1024 * 1024;

/** A copy, with what its webhooks and look-ups need even when its mail is not kept. */
export interface Entry<Settings extends object = object> {
  readonly copy: Copy & { readonly settings: Settings; mail?: Mail };
  readonly heading: Pick<Mail, "from" | "to" | "cc" | "bcc" | "reply_to" | "subject">;
  readonly events: SimulatedEvent[];
}

/** The copies that an account remembers, and the ways to find them. */
export class Ledger<Settings extends object> {
  readonly copies: History<Entry<Settings>["copy"]>;
  readonly #entries = new WeakMap<Copy, Entry<Settings>>();
  readonly #byId = new Map<string, Entry<Settings>>();
  readonly #byWaybillId = new Map<string, Entry<Settings>[]>();
  #mailBytes = 0;

  constructor(limit: number) {
    this.copies = new History(limit, (copy) => this.#forget(copy));
  }

  add(entry: Entry<Settings>): void {
    const { copy } = entry;
    this.copies.add(copy);
    this.#entries.set(copy, entry);
    this.#byId.set(copy.providerMessageId, entry);
    if (copy.waybillId !== undefined) {
      this.#byWaybillId.set(copy.waybillId, [...(this.#byWaybillId.get(copy.waybillId) ?? []), entry]);
    }
    if (copy.mail) this.#mailBytes += encodedBytes(copy.mail);
    if (this.#mailBytes > KEPT_MAIL_BYTES * 1.25) this.#dropOldestMail();
  }

  entryOf(copy: Copy): Entry<Settings> {
    const entry = this.#entries.get(copy);
    if (!entry) throw new Error(`Copy ${copy.providerMessageId} belongs to another account`);
    return entry;
  }

  withId(providerMessageId: string): Entry<Settings> | undefined {
    return this.#byId.get(providerMessageId);
  }

  /** Newest first. */
  withTags(tags: Record<string, string>): Entry<Settings>[] {
    const candidates = tags.waybill_id === undefined ? this.#byId.values() : this.#byWaybillId.get(tags.waybill_id);
    const wanted = Object.entries(tags);
    return [...(candidates ?? [])]
      .filter(({ copy }) => wanted.every(([name, value]) => copy.tags[name] === value))
      .reverse();
  }

  #forget(copy: Copy): void {
    this.#byId.delete(copy.providerMessageId);
    if (copy.mail) this.#mailBytes -= encodedBytes(copy.mail);
    if (copy.waybillId === undefined) return;
    const twins = this.#byWaybillId.get(copy.waybillId);
    twins?.shift();
    if (twins?.length === 0) this.#byWaybillId.delete(copy.waybillId);
  }

  #dropOldestMail(): void {
    for (const copy of this.copies.items) {
      if (this.#mailBytes <= KEPT_MAIL_BYTES) return;
      if (copy.mail) this.#mailBytes -= encodedBytes(copy.mail);
      copy.mail = undefined;
    }
  }
}
