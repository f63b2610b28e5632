import { isAscii } from "node:buffer";
import { newId } from "@waybill/core";
import { expect, test } from "vitest";
import { composeMime } from "./mime.ts";

const inner = (body) => `From: a@b.example\r\nSubject: Inner\r\n\r\n${body}\r\n`;

function composeWith(message) {
  const mail = {
    from: { email: "shop@shop.example" },
    to: [{ email: "ada@customer.example" }],
    cc: [],
    bcc: [],
    reply_to: [],
    subject: "Fwd",
    text: "See below",
    headers: {},
    attachments: [
      { filename: "inner.eml", content_type: "message/rfc822", content: Buffer.from(message).toString("base64") },
    ],
  };
  return composeMime({ id: newId(0), attempt: 1, mail });
}

test("an attached message is not encoded", async () => {
  const message = inner("x".repeat(998));
  const mime = (await composeWith(message)).toString();
  expect(mime).toMatch(/Content-Type: message\/rfc822.*\r\nContent-Transfer-Encoding: 7bit/);
  expect(mime).toContain(`\r\n\r\n${message}\r\n--`);
});

test.each([
  ["8-bit text", "Grüße"],
  ["a long line", "x".repeat(999)],
  ["a NUL", "a\0b"],
  ["a bare carriage return", "a\rb"],
])("an attached message with %s keeps its bytes, as a plain file", async (_name, body) => {
  const mime = await composeWith(inner(body));
  expect(isAscii(mime)).toBe(true);
  expect(mime.toString()).toContain("Content-Type: application/octet-stream; name=inner.eml");
  expect(mime.toString().replaceAll("\r\n", "")).toContain(Buffer.from(inner(body)).toString("base64"));
});
