import { createHmac, generateKeyPairSync, sign } from "node:crypto";
import * as octokit from "@octokit/webhooks-methods";
import { EventWebhook } from "@sendgrid/eventwebhook";
import { hour } from "@waybill/core";
import Stripe from "stripe";
import { describe, expect, test } from "vitest";
import { createGithubVerifier, createSendgridVerifier, createStripeVerifier, verifyMailgun } from "./index.ts";

const seconds = 1_798_761_600;
const now = seconds * 1000;
const body = '{"type":"delivered","detail":"Grüße"}\r\n';
const requestOf = (headers, text = body) => ({ header: (name) => headers[name], body: Buffer.from(text) });

describe("Stripe's scheme", () => {
  const verify = createStripeVerifier(["old", "whsec_new"]);
  const signed = (secret) => Stripe.webhooks.generateTestHeaderString({ payload: body, secret, timestamp: seconds });
  const kindOf = (header, time = now, text = body) =>
    verify(requestOf({ "stripe-signature": header }, text), time).kind;

  test.each(["old", "whsec_new"])("passes what the stripe package signs with %s", (secret) => {
    expect(kindOf(signed(secret))).toBe("verified");
  });

  test("one good signature among several is enough", () => {
    expect(kindOf(`${signed("other")},v0=abc,${signed("old").split(",")[1]}`)).toBe("verified");
  });

  test("refuses another secret, body, time or version", () => {
    const header = signed("old");
    const headers = [signed("other"), header.replace("600,", "601,"), header.replace("v1", "v0"), `${header}0`, ""];
    expect(headers.map((one) => kindOf(one))).toEqual(headers.map(() => "refused"));
    expect(kindOf(header, now, body.trim())).toBe("refused");
  });

  test("allows five minutes either way", () => {
    const kinds = [-301, -300, 300, 301].map((offset) => kindOf(signed("old"), now + offset * 1000));
    expect(kinds).toEqual(["refused", "verified", "verified", "refused"]);
  });
});

describe("GitHub's scheme", () => {
  const verify = createGithubVerifier(["old", "new"]);
  const kindOf = (header, text = body) => verify(requestOf({ "x-hub-signature-256": header }, text), now).kind;

  test.each(["old", "new"])("passes what @octokit/webhooks-methods signs with %s", async (secret) => {
    expect(kindOf(await octokit.sign(secret, body))).toBe("verified");
  });

  test("refuses another secret, body or algorithm", async () => {
    const header = await octokit.sign("old", body);
    const headers = [await octokit.sign("other", body), header.replace("sha256", "sha1"), "sha256=zz", undefined];
    expect(headers.map((one) => kindOf(one))).toEqual(headers.map(() => "refused"));
    expect(kindOf(header, body.trim())).toBe("refused");
  });
});

describe("SendGrid's scheme", () => {
  const { privateKey, publicKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const key = publicKey.export({ type: "spki", format: "der" }).toString("base64");
  const signature = sign("sha256", Buffer.from(seconds + body), privateKey).toString("base64");
  const kindOf = ({ text = body, time = now, offered = signature, timestamp = String(seconds) }) => {
    const headers = {
      "x-twilio-email-event-webhook-signature": offered,
      "x-twilio-email-event-webhook-timestamp": timestamp,
    };
    return createSendgridVerifier([key])(requestOf(headers, text), time).kind;
  };

  test.each([
    [body, true],
    [body.trim(), false],
  ])("agrees with SendGrid's own verifier on %j", (text, genuine) => {
    const official = new EventWebhook();
    expect(official.verifySignature(official.convertPublicKeyToECDSA(key), text, signature, `${seconds}`)).toBe(
      genuine,
    );
    expect(kindOf({ text })).toBe(genuine ? "verified" : "refused");
  });

  test("passes the last retry, and nothing much older", () => {
    expect([24, 26].map((hours) => kindOf({ time: now + hours * hour }))).toEqual(["verified", "refused"]);
  });

  test("refuses a malformed signature, and a digit moved from the time to the body", () => {
    expect(kindOf({ offered: "AAAA" })).toBe("refused");
    expect(kindOf({ timestamp: String(seconds / 10), text: `0${body}` })).toBe("refused");
  });
});

describe("Mailgun's scheme", () => {
  const signature = createHmac("sha256", "key").update(`${seconds}7abc`).digest("hex");
  const block = { timestamp: String(seconds), token: "7abc", signature };

  test("a token passes through the last retry, and not once it has expired", () => {
    const { expiresAt } = verifyMailgun(["other", "key"], block, now + 8 * hour);
    const kinds = [expiresAt - 1, expiresAt].map((time) => verifyMailgun(["key"], block, time).kind);
    expect(kinds).toEqual(["verified", "refused"]);
  });

  test("a parent account's signature will do", () => {
    const ofSubaccount = { ...block, signature: "0".repeat(64), "parent-signature": signature };
    expect(verifyMailgun(["key"], ofSubaccount, now).kind).toBe("verified");
  });

  test.each([{ token: "other" }, { signature: 7 }, { timestamp: `${seconds}7`, token: "abc" }, { token: undefined }])(
    "refuses %j",
    (change) => expect(verifyMailgun(["key"], { ...block, ...change }, now).kind).toBe("refused"),
  );
});
