import { execFile } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { chown } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { Redis } from "ioredis";
import pg from "pg";
import { freePort, loopback } from "./ports.ts";
import type { Daemon, Workspace } from "./workspace.ts";

const run = promisify(execFile);

export interface PostgresServer {
  url: string;
  /** SIGINT is a fast shutdown. SIGQUIT is an immediate one, after which the server recovers as from a crash. */
  daemon: Daemon;
  /** On a connection of its own, so that it works again after a restart. */
  rows<Row extends pg.QueryResultRow>(text: string, values?: unknown[]): Promise<Row[]>;
  /** Counts the rows of a `from` clause. */
  count(from: string, values?: unknown[]): Promise<number>;
}

export interface RedisServer {
  url: string;
  daemon: Daemon;
  flushAll(): Promise<void>;
}

function findProgram(name: string, debianPackage: string, otherFolders: string[] = []): string {
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...otherFolders];
  const path = folders.map((folder) => join(folder, name)).find(existsSync);
  if (!path) throw new Error(`${name} is not on the PATH. Install it, for example with: apt install ${debianPackage}`);
  return path;
}

/** Debian keeps the server's programs off the PATH, in a folder for each version. Newest first. */
function debianPostgresFolders(): string[] {
  const parent = "/usr/lib/postgresql";
  const versions = existsSync(parent) ? readdirSync(parent) : [];
  return versions.toSorted((a, b) => Number(b) - Number(a)).map((version) => join(parent, version, "bin"));
}

/** A folder and a user for a server. PostgreSQL refuses to run as root, and Redis has no need to. */
async function serverHome(workspace: Workspace): Promise<{ cwd: string; uid?: number; gid?: number }> {
  const cwd = await workspace.folder();
  if (process.getuid?.() !== 0) return { cwd };
  const idOf = async (flag: string): Promise<number> => Number((await run("id", [flag, "nobody"])).stdout);
  const [uid, gid] = [await idOf("-u"), await idOf("-g")];
  await chown(cwd, uid, gid);
  return { cwd, uid, gid };
}

/** A private PostgreSQL with its default durability. */
export async function startPostgres(workspace: Workspace): Promise<PostgresServer> {
  const initdb = realpathSync(findProgram("initdb", "postgresql", debianPostgresFolders()));
  const options = await serverHome(workspace);
  const port = await freePort();
  // --no-sync spares only initdb's own flush of the empty cluster.
  await run(initdb, "-D data -U postgres --auth trust --encoding UTF8 --locale C --no-sync".split(" "), options);

  const url = `postgres://postgres@${loopback}:${port}/postgres`;
  async function rows<Row extends pg.QueryResultRow>(text: string, values?: unknown[]): Promise<Row[]> {
    const client = new pg.Client(url).on("error", () => {});
    await client.connect();
    return (await client.query<Row>(text, values).finally(() => client.end())).rows;
  }
  const daemon = await workspace.start({
    name: "PostgreSQL",
    command: join(dirname(initdb), "postgres"),
    args: ["-D", "data", "-h", loopback, "-p", String(port), "-c", "unix_socket_directories="],
    options,
    killSignal: "SIGQUIT",
    isReady: async () => (await rows("select")).length === 1,
  });
  const count: PostgresServer["count"] = async (from, values) =>
    Number((await rows(`select count(*) from ${from}`, values))[0]?.count);
  return { url, daemon, rows, count };
}

/** A private Redis with its default durability. */
export async function startRedis(workspace: Workspace): Promise<RedisServer> {
  const port = await freePort();
  const url = `redis://${loopback}:${port}`;
  async function call(command: string): Promise<unknown> {
    const redis = new Redis(url, { retryStrategy: () => null }).on("error", () => {});
    return redis.call(command).finally(() => redis.disconnect());
  }
  const daemon = await workspace.start({
    name: "Redis",
    command: findProgram("redis-server", "redis-server"),
    args: ["--bind", loopback, "--port", String(port)],
    options: await serverHome(workspace),
    killSignal: "SIGKILL",
    isReady: async () => (await call("ping")) === "PONG",
  });
  return { url, daemon, flushAll: async () => void (await call("flushall")) };
}
