import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, mkdtempSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { createServer, Socket } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { errorCode } from "../errors.ts";

/*
 * Whoever listens on the socket in `owner/` owns the data directory. The kernel closes a socket when its process dies,
 * so unlike a process id or a timestamp this cannot mislead after a crash, a reboot, or in another container.
 *
 * A contender listens in a directory of its own and renames that to `owner`, which succeeds only while `owner` is
 * missing or empty. No socket name is used twice, so removing a dead owner's socket cannot remove its successor's.
 */

const ownerDir = (dataDir: string): string => join(dataDir, "owner");

/** macOS allows 103 bytes and Linux 107. */
const maxSocketPathBytes = 103;

/** Node binds and connects Unix sockets synchronously, so the shortcut need not outlive `use`. */
function withShortPath<T>(path: string, use: (path: string) => T): T {
  if (Buffer.byteLength(path) <= maxSocketPathBytes) return use(path);
  const shortcuts = mkdtempSync(join(existsSync("/tmp") ? "/tmp" : tmpdir(), "waybill-"));
  try {
    symlinkSync(dirname(path), join(shortcuts, "dir"));
    return use(join(shortcuts, "dir", basename(path)));
  } finally {
    rmSync(shortcuts, { recursive: true });
  }
}

function ownerSocketPath(dataDir: string): string {
  const directory = ownerDir(dataDir);
  const [name = "none"] = existsSync(directory) ? readdirSync(directory) : [];
  return join(directory, name);
}

/** A socket that connects to the present owner of the directory, whatever address it is given. */
export class OwnerSocket extends Socket {
  readonly #dataDir: string;
  path = "";

  constructor(dataDir: string) {
    super();
    this.#dataDir = dataDir;
  }

  override connect(): this {
    this.path = ownerSocketPath(this.#dataDir);
    return withShortPath(this.path, (path) => super.connect(path));
  }
}

/** Whether a live process owns the directory. Clears away the socket of a dead one. */
async function hasLiveOwner(dataDir: string): Promise<boolean> {
  const socket = new OwnerSocket(dataDir);
  try {
    await once(socket.connect(), "connect");
    return true;
  } catch (error) {
    const code = errorCode(error);
    // A full backlog: the owner is busy or suspended.
    if (code === "EAGAIN") return true;
    if (code !== "ECONNREFUSED" && code !== "ENOENT" && code !== "ENOTSOCK") throw error;
    rmSync(socket.path, { force: true });
    return false;
  } finally {
    socket.destroy();
  }
}

function renameUnlessOccupied(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (errorCode(error) === "ENOTEMPTY" || errorCode(error) === "EEXIST") return false;
    throw error;
  }
}

/** Takes the directory and returns the function that gives it up, or nothing when a live process has it. */
export async function lockDirectory(
  dataDir: string,
  onConnection: (socket: Socket) => void,
): Promise<(() => void) | undefined> {
  const candidate = mkdtempSync(join(dataDir, "owner-"));
  const name = `${randomBytes(6).toString("hex")}.sock`;
  const server = createServer(onConnection).unref();
  let owned = false;
  try {
    withShortPath(join(candidate, name), (path) => server.listen({ path, exclusive: true }));
    await once(server, "listening");
    chmodSync(join(candidate, name), 0o600);
    while (!renameUnlessOccupied(candidate, ownerDir(dataDir))) {
      if (await hasLiveOwner(dataDir)) return undefined;
    }
    owned = true;
  } finally {
    if (!owned) {
      server.close();
      rmSync(candidate, { recursive: true, force: true });
    }
  }
  // A failed accept, as when file descriptors run out, concerns one client and must not end the process.
  server.on("error", () => {});
  return () => {
    rmSync(join(ownerDir(dataDir), name), { force: true });
    server.close();
  };
}
