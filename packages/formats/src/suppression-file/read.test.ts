import { expect, test } from "vitest";
import { readSuppressionFile } from "./read.ts";

/** Each row as "address reason", or as "line: cause". */
async function read(file, options = {}) {
  const rows = [];
  for await (const row of await readSuppressionFile(Array.isArray(file) ? file : [Buffer.from(file)], options)) {
    rows.push("cause" in row ? `${row.line}: ${row.cause}` : `${row.address} ${row.reason}`);
  }
  return rows;
}

const utf16 = Buffer.from("\ufeffName\tEmail\r\nÅda\tada@x.org\r\nBob\tbob@x.org\r\n", "utf16le");

test.each([
  ["one address a line", "ada@x.org\nBOB@X.org"],
  ["a BOM and CRLF", "\ufeffemail\r\nada@x.org\r\nbob@x.org\r\n"],
  ["mixed line endings", "email\rada@x.org\r\nbob@x.org\n"],
  ["UTF-16 with tabs", utf16],
  ["UTF-16 that arrives a byte at a time", [...utf16].map((byte) => Buffer.of(byte))],
  ["big-endian UTF-16", Buffer.from(utf16).swap16()],
  ["Windows-1252 in the names", Buffer.from("name,email\nÅda,ada@x.org\nBöb,bob@x.org\n", "latin1")],
  ["semicolons, and commas in the names", "Name;E-MAIL\nLovelace, Ada;ada@x.org\nBob;bob@x.org\n"],
  ["a sep= line", "sep=;\nn;Email Address\n1;ada@x.org\n2;bob@x.org\n"],
  ["no header", "1;Ada <ada@x.org>\n2;Bob <bob@x.org>\n"],
  ["a header in another language", "Nom,Courriel\nAda,ada@x.org\nBob,bob@x.org\n"],
  ["titles and empty rows", '"Blocked\r\nin May"\n,,\n\n,name,email\n,Ada,ada@x.org\n,,\n\n,Bob,bob@x.org\n \n'],
  ["names, quoted or not", 'email\n"Lovelace, Ada <ada@x.org>"\n"Bob" <bob@x.org>\n'],
  ["links and Outlook's quotes", "mailto:ada@x.org\n 'bob@x.org'\u00a0\n"],
  ["senders beside the recipients", "From,Email\nshop@y.org,ada@x.org\nshop@y.org,bob@x.org\n"],
  [
    "SendGrid's columns",
    'status,reason,email,created\n5.1.1,"550 <ada@x.org>",ada@x.org,1\n5.1.1,"no\nuser",bob@x.org,2\n',
  ],
  ["Mailgun's columns", 'address,code,error,created_at\nada@x.org,550,No,"Tue, 1 Jan 2030"\nbob@x.org,550,No,\n'],
])("reads a file with %s", async (_, file) => {
  expect(await read(file)).toEqual(["ada@x.org manual", "bob@x.org manual"]);
});

test.each([
  ["Postmark", "EmailAddress,SuppressionReason,Origin", "HardBounce,Recipient", "SpamComplaint,Recipient"],
  ["SES", "EmailAddress,Reason,LastUpdateTime", "BOUNCE,1", "COMPLAINT,2"],
  ["a spreadsheet in full-width letters", "ｅｍａｉｌ,ｒｅａｓｏｎ", "ｂｏｕｎｃｅ", "ｃｏｍｐｌａｉｎｔ"],
  ["Resend", "email,origin", "bounce", "complaint"],
])("keeps the reasons that %s gives", async (_, header, bounce, complaint) => {
  const file = `${header}\na@x.org,${bounce}\nb@x.org,${complaint}\nc@x.org\n`;
  expect(await read(file, { reason: "provider_list" })).toEqual([
    "a@x.org hard_bounce",
    "b@x.org complaint",
    "c@x.org provider_list",
  ]);
});

test("gives the line and cause of all that it skips", async () => {
  const lines = [
    "by,ops@x.org",
    "type,email,note",
    ',a@x.org,"two\r\nlines"',
    "",
    ",bob,",
    "HardBounce,,",
    "SoftBounce,c@x.org,",
    ",d@x.org e@x.org,",
    ',f@x.org,"oops',
    ",g@x.org,",
    ',h@x.org,end"',
    ",i@x.org,,j@x.org",
  ];
  expect(await read(lines.join("\r\n"))).toEqual([
    "1: stands above the header",
    "a@x.org manual",
    expect.stringMatching(/^6: the address must be an address such as/),
    "7: has no address",
    "8: is marked as a soft bounce, which blocks nobody",
    expect.stringMatching(/^9: has more than one @/),
    "f@x.org manual",
    "11: lies inside a quotation that opens on line 10",
    "12: lies inside a quotation that opens on line 10",
    expect.stringMatching(/^13: has a second address/),
  ]);
});

test("does not take a garbled domain for another", async () => {
  const rows = await read(Buffer.from("email\na@bücher.example\n", "latin1"));
  expect(rows).toEqual([expect.stringMatching(/^2: .* not UTF-8/)]);
});

test("asks which column is meant when two hold addresses", async () => {
  const file = "Email,Backup email\na@x.org,b@x.org\n";
  await expect(read(file)).rejects.toMatchObject({
    message: "The addresses could be in column 1 (Email) or 2 (Backup email).",
    needsColumn: true,
  });
  await expect(read("a@x.org;b@x.org\n")).rejects.toThrow("column 1 or 2");
  await expect(read(file, { column: "3" })).rejects.toThrow('no column "3"');
  expect(await read(file, { column: "backup EMAIL" })).toEqual(["b@x.org manual"]);
  expect(await read(file, { column: "1" })).toEqual(["a@x.org manual"]);
});

test.each([
  ["", "no e-mail address"],
  ["PK\u0003\u0004\0\0", "no e-mail address"],
  ['email\na@x.org\n"b@x.org\nc@x.org\n', "never closed"],
])("refuses %j", async (file, cause) => {
  await expect(read(file)).rejects.toThrow(cause);
});

test("a header alone is an empty list", async () => {
  expect(await read("address,reason\n")).toEqual([]);
});

test("counts lines rightly far past the part that it samples", async () => {
  const rows = await read(
    `Title\nn;email\n${Array.from({ length: 9000 }, (_, n) => `${n};u${n}@x.org\r\n`).join("")}x;`,
  );
  expect([new Set(rows).size, rows.at(-2), rows.at(-1)]).toEqual([9001, "u8999@x.org manual", "9003: has no address"]);
});
