// Installs the last commit as a user would, from `npm pack` and from a git URL, and sends a mail through each sandbox.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const root = join(import.meta.dirname, "..");
const scratch = mkdtempSync(join(tmpdir(), "waybill-package-"));

const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"], timeout: 600_000 });

async function waitUntil(what, isDone) {
  const deadline = Date.now() + 60_000;
  while (!isDone()) {
    assert(Date.now() < deadline, `gave up waiting until ${what}`);
    await sleep(200);
  }
}

/** The clone is gone before the tarball is tried, so that nothing in the bundle can lean on it. */
function pack() {
  const clone = join(scratch, "clone");
  run(scratch, "git", "clone", "--quiet", root, clone);
  run(clone, "npm", "pack", "--silent", "--pack-destination", scratch);
  rmSync(clone, { recursive: true });
  const tarball = readdirSync(scratch).find((name) => name.endsWith(".tgz"));
  return join(scratch, tarball);
}

async function checkInstall(name, source) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), "{}");
  run(folder, "npm", "install", source);
  assert(existsSync(join(folder, "node_modules/waybill/dist/THIRD-PARTY-NOTICES.txt")));

  const waybill = join(folder, "node_modules/.bin/waybill");
  const sandbox = spawn(waybill, ["sandbox", "--api-port", "0", "--intake-port", "0"], {
    cwd: folder,
    stdio: ["ignore", "ignore", "inherit"],
  });
  const exited = once(sandbox, "exit");
  try {
    await waitUntil("the sandbox is ready", () => existsSync(join(folder, ".waybill-sandbox/sandbox.pid")));
    run(folder, waybill, "send", "--from=a@shop.example", "--to=b@customer.example", "--subject=Hi", "--text=Hello");
    const statuses = () =>
      run(folder, waybill, "sql", "--format=csv", "select status, provider from outbound_messages");
    await waitUntil("the mail is delivered", () => statuses().includes("delivered,ses"));
  } finally {
    sandbox.kill();
    await exited;
  }
  assert.equal(sandbox.exitCode, 0);
  console.log(`${name}: installed, and its sandbox delivered a mail`);
}

try {
  await checkInstall("packed", pack());
  await checkInstall("git", `git+${pathToFileURL(root)}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
