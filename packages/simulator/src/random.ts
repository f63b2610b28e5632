import { type Cipher, createCipheriv, createHash } from "node:crypto";

const ZEROS = Buffer.alloc(4096);

/** Repeatable randomness: a cipher's key stream, which is long enough that ids never collide. */
export class Random {
  readonly #stream: Cipher;
  #unused: Buffer = Buffer.alloc(0);

  constructor(seed: string) {
    this.#stream = createCipheriv("aes-256-ctr", createHash("sha256").update(seed).digest(), Buffer.alloc(16));
  }

  bytes(count: number): Buffer {
    if (this.#unused.length < count) this.#unused = this.#stream.update(ZEROS);
    const bytes = this.#unused.subarray(0, count);
    this.#unused = this.#unused.subarray(count);
    return bytes;
  }

  hex(digits: number): string {
    return this.bytes(Math.ceil(digits / 2))
      .toString("hex")
      .slice(0, digits);
  }

  uuid(): string {
    return this.hex(30).replace(/(.{8})(.{4})(.{3})(.{3})(.{12})/, "$1-$2-4$3-a$4-$5");
  }

  below(limit: number): number {
    return this.bytes(4).readUInt32BE() % limit;
  }
}
