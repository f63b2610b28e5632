import fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalAddress } from "./address.ts";
import { parseMailbox } from "./request/index.ts";

test.each([
  [" Jane@Example.ORG ", "jane@example.org"],
  ['"Doe, <Jane>" < Jane@BÜCHER.example > ', "jane@xn--bcher-kva.example"],
  ["j@XN--BCHER-KVA.example", "j@xn--bcher-kva.example"],
  ["j@bu\u0308cher.example", "j@xn--bcher-kva.example"],
  ["j@0x7f.1", "j@0x7f.1"],
  ["j@ü.org/other", "j@ü.org/other"],
  ["Jürgen", "jürgen"],
  ["", ""],
])("%j is kept as %j", (text, canonical) => {
  expect(canonicalAddress(text)).toBe(canonical);
});

test("a search for an address as it was written finds what the send stored", () => {
  const word = (letters) => fc.string({ unit: fc.constantFrom(...letters), minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(word("aZ9+'"), word("aZüÜßΣςİ日"), word("aΣ"), (local, label, top) => {
      const written = `Jane <${local}@${label}.${top}>`;
      const stored = canonicalAddress(parseMailbox(written).mailbox.email);
      expect([canonicalAddress(written), canonicalAddress(stored)]).toEqual([stored, stored]);
    }),
    { seed: 1 },
  );
});
