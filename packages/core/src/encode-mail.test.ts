import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeMail } from "./encode-mail.ts";

test("a mail is stored as exactly its JSON, whatever its texts and files", () => {
  const text = fc.string({ unit: "binary" });
  const file = fc.record({ filename: text, content: fc.base64String(), content_type: text });
  const property = fc.property(text, fc.array(file), (subject, attachments) => {
    const from = { email: "shop@shop.example" };
    const mail = { from, to: [from], cc: [], bcc: [], reply_to: [], subject, headers: {}, attachments };
    expect(encodeMail(mail).toString()).toBe(JSON.stringify(mail));
  });
  fc.assert(property, { seed: 1 });
});
