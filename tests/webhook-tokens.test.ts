import { hour } from "@waybill/core";
import { bindTokens, purgeTokens } from "@waybill/store";
import { afterAll, expect, test } from "vitest";
import { startSystem } from "./support/system.ts";

const system = await startSystem({ accounts: [{ name: "mailgun", type: "mailgun" }] });
afterAll(() => system.stop());

const account = system.account("mailgun");
const post = async (body) => (await fetch(`${system.intakeUrl}/webhooks/mailgun`, { method: "POST", body })).status;

async function deliveredCopy() {
  const id = await system.send();
  await system.until(id, "delivered");
  return account.copies.find(({ waybillId }) => waybillId === id);
}

const withData = (body, change) => {
  const webhook = JSON.parse(body);
  return JSON.stringify({ ...webhook, "event-data": { ...webhook["event-data"], ...change } });
};

test("a signature that has been seen fits no other event, and its own may be retried", async () => {
  const copy = await deliveredCopy();
  const { body } = account.signedWebhook(copy, "open");
  const complaint = withData(body, { id: "forged", event: "complained" });
  expect([await post(body), await post(complaint), await post(body)]).toEqual([200, 401, 200]);
  expect((await system.message(copy.waybillId)).status).toBe("delivered");
  expect(await system.rows("select from suppressions")).toEqual([]);
});

test("of 20 bodies that race with one token, one is stored", async () => {
  const copy = await deliveredCopy();
  const { body } = account.signedWebhook(copy, "open");
  const statuses = await Promise.all(Array.from({ length: 20 }, (_, id) => post(withData(body, { id: `race-${id}` }))));
  expect(statuses.toSorted()).toEqual([200, ...Array(19).fill(401)]);
  const { events } = await system.message(copy.waybillId);
  expect(events.filter(({ type }) => type === "opened")).toHaveLength(1);
});

test("groups that race on separate connections agree on one body for each token", async () => {
  const tokens = Array.from({ length: 200 }, (_, index) => `token-${index}`);
  const groups = [0, 1, 2, 3].map((group) =>
    (group % 2 ? tokens.toReversed() : tokens).map((tokenHash) => ({
      tokenHash,
      bodyHash: `body-${group}`,
      expiresAt: Date.now() + hour,
    })),
  );
  const answers = (await Promise.all(groups.map((group) => bindTokens(system.db, group)))).flat();
  const winners = groups.flat().filter((_, index) => answers[index]);
  expect(winners.map(({ tokenHash }) => tokenHash).sort()).toEqual(tokens.toSorted());
});

test("a token is kept while any process might accept it, and then forgotten", async () => {
  const expiresAt = Date.now();
  const bind = (bodyHash) => bindTokens(system.db, [{ tokenHash: "old", bodyHash, expiresAt }]);
  await bind("first");
  await purgeTokens(system.db, expiresAt + hour);
  expect(await bind("second")).toEqual([false]);
  await purgeTokens(system.db, expiresAt + hour + 1);
  expect(await system.rows("select from webhook_tokens where token_hash = 'old'")).toEqual([]);
});
