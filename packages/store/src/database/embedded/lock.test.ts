import { once } from "node:events";
import { linkSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { lockDirectory, OwnerSocket } from "./lock.ts";

function directory(name = "data") {
  const root = mkdtempSync(join(tmpdir(), "waybill-test-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, name));
  return join(root, name);
}

const greet = (socket) => socket.on("error", () => {}).end("hello");
const socketIn = (dataDir) => join(dataDir, "owner", readdirSync(join(dataDir, "owner"))[0]);

test("of many contenders for a dead owner's directory exactly one wins", async () => {
  const dataDir = directory();
  const unlock = await lockDirectory(dataDir, greet);
  linkSync(socketIn(dataDir), join(dataDir, "owner", "dead.sock"));
  unlock();

  const winners = (await Promise.all(Array.from({ length: 20 }, () => lockDirectory(dataDir, greet)))).filter(Boolean);
  expect(winners).toHaveLength(1);
  expect(readdirSync(dataDir)).toEqual(["owner"]);
  winners[0]();
});

test("the socket is private, and can be reached however long its path is", async () => {
  const dataDir = directory("long".repeat(50));
  const unlock = await lockDirectory(dataDir, greet);
  expect(statSync(join(dataDir, "owner")).mode & 0o777).toBe(0o700);
  expect(statSync(socketIn(dataDir)).mode & 0o777).toBe(0o600);
  expect(String(await once(new OwnerSocket(dataDir).connect(), "data"))).toBe("hello");
  expect(await lockDirectory(dataDir, greet)).toBeUndefined();
  unlock();
});
