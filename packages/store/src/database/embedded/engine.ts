import fs from "node:fs";
import { open, readdir, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Extension, PGlite } from "@electric-sql/pglite";
import { StoreSetupError } from "../errors.ts";

/** The PostgreSQL inside the pinned PGlite. Its files cannot be read by any other major. */
export const embeddedMajor = "19";

const parameters = {
  // PGlite's `fdatasync`, the default, does nothing.
  wal_sync_method: "fsync",
  timezone: "UTC",
  max_wal_size: "256MB",
  min_wal_size: "64MB",
};

/** One running PostgreSQL session that takes and returns wire-protocol messages. */
export interface Engine {
  exchange(messages: Buffer): Promise<Buffer>;
  close(): Promise<void>;
  /** Lets go of the files without writing to them, as a crash would. */
  abandon(): void;
}

/** The parts of Emscripten's file system that we extend. */
interface FileStream {
  nfd?: number;
  node: unknown;
}
interface NodeFileSystem {
  stream_ops: { fsync?: (stream: FileStream) => number };
  realPath(node: unknown): string;
  tryFSOperation<T>(operation: () => T): T;
}

function addFsync(files: NodeFileSystem): void {
  files.stream_ops.fsync = (stream) =>
    files.tryFSOperation(() => {
      // Emscripten keeps no descriptor for a directory.
      const descriptor = stream.nfd ?? fs.openSync(files.realPath(stream.node), "r");
      try {
        fs.fsyncSync(descriptor);
      } finally {
        if (stream.nfd === undefined) fs.closeSync(descriptor);
      }
      return 0;
    });
}

/** An extension, because that runs before crash recovery, whose writes must reach the disk too. */
const realFsync: Extension = {
  name: "real-fsync",
  setup: async (_pglite, options) => ({
    emscriptenOpts: {
      ...options,
      preRun: [...options.preRun, (module: { NODEFS: NodeFileSystem }) => addFsync(module.NODEFS)],
    },
  }),
};

/** Emscripten reports PostgreSQL's exit status as that of our process. */
async function keepingExitCode<T>(work: () => Promise<T>): Promise<T> {
  const { exitCode } = process;
  try {
    return await work();
  } finally {
    process.exitCode = exitCode;
  }
}

async function startPglite(directory: string): Promise<PGlite> {
  const { PGlite } = await import("@electric-sql/pglite");
  const startParams = [
    ...PGlite.defaultStartParams.filter((parameter) => parameter !== "-F"),
    ...Object.entries(parameters).flatMap(([name, value]) => ["-c", `${name}=${value}`]),
  ];
  return keepingExitCode(() => PGlite.create({ dataDir: directory, startParams, extensions: { realFsync } }));
}

async function syncPath(path: string): Promise<void> {
  const file = await open(path, "r");
  await file.sync().finally(() => file.close());
}

/** Builds the files under another name, so that a start that is killed half-way leaves nothing to trip over. */
async function createFiles(dataDir: string, directory: string): Promise<void> {
  const draft = `${directory}.new`;
  await rm(draft, { recursive: true, force: true });
  fs.mkdirSync(draft, { mode: 0o700 });
  const pglite = await startPglite(draft);
  await keepingExitCode(() => pglite.close());
  fs.chmodSync(draft, 0o700);

  const unsynced = [".", ...(await readdir(draft, { recursive: true }))].values();
  const syncRest = async (): Promise<void> => {
    for (const name of unsynced) await syncPath(join(draft, name));
  };
  await Promise.all(Array.from({ length: 8 }, syncRest));
  await rename(draft, directory);
  await syncPath(dataDir);
  await syncPath(join(dataDir, ".."));
}

async function refuseForeignFiles(directory: string): Promise<void> {
  const versionFile = join(directory, "PG_VERSION");
  if (!fs.existsSync(versionFile)) {
    throw new StoreSetupError(`${directory} is not a PostgreSQL directory. Restore it, or choose another data_dir.`);
  }
  const major = (await readFile(versionFile, "utf8")).trim();
  if (major !== embeddedMajor) {
    throw new StoreSetupError(
      `${directory} was written by PostgreSQL ${major}, and this release embeds PostgreSQL ${embeddedMajor}. ` +
        "Open it with the release of Waybill that wrote it, or choose another data_dir.",
    );
  }
}

/** Starts PGlite in `dataDir`, which the caller has locked. Every commit is on the disk before it is answered. */
export async function startEngine(dataDir: string): Promise<Engine> {
  const directory = join(dataDir, "postgres");
  if (!fs.existsSync(directory)) await createFiles(dataDir, directory);
  await refuseForeignFiles(directory);
  const pglite = await startPglite(directory);
  return {
    async exchange(messages) {
      const chunks: Buffer[] = [];
      const onRawData = (bytes: Uint8Array): void => void chunks.push(Buffer.from(bytes));
      await pglite.execProtocolRawStream(messages, { syncToFs: false, onRawData });
      return chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
    },
    close: () => keepingExitCode(() => pglite.close()),
    abandon: () => pglite.Module.FS.quit(),
  };
}
