// Installs the workspace with nothing but Node and npm, unless it already matches the lockfile.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const lockfile = readFileSync(join(root, "pnpm-lock.yaml"), "utf8");
const installed = join(root, "node_modules", ".installed-lock.yaml");

if (!existsSync(installed) || readFileSync(installed, "utf8") !== lockfile) {
  // npm hands its own flags down to scripts. These would send pnpm, or npx's copy of it, to the wrong place or nowhere.
  const inherited = /^npm_config_(global|location|prefix|dry_run|omit|include|production)$/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)));
  const { status, error } = spawnSync("npx", ["--yes", "pnpm@12", "install", "--frozen-lockfile", "--ignore-scripts"], {
    cwd: root,
    // CI lets pnpm replace, without asking, a node_modules that npm made. Standard output stays free for `npm pack`.
    env: { ...env, CI: "true", NODE_ENV: "development" },
    stdio: ["ignore", process.stderr, process.stderr],
  });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
  writeFileSync(installed, lockfile);
}
