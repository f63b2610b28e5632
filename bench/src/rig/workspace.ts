import { type ChildProcess, fork, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { chmod, mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Leftovers } from "./janitor.ts";
import { waitFor } from "./wait.ts";

export interface Program {
  name: string;
  command: string;
  args: string[];
  options?: SpawnOptions;
  /** The signal that ends it at once, with any children of its own. */
  killSignal: NodeJS.Signals;
  isReady(): Promise<boolean>;
}

/** A program that can be stopped and started again. */
export interface Daemon {
  readonly pid: number | undefined;
  /** Resolves once it is ready. */
  start(): Promise<void>;
  /** Resolves once it has ended. The default signal is its `killSignal`. */
  stop(signal?: NodeJS.Signals): Promise<void>;
}

const startTimeoutMs = 60_000;
const keptOutputLength = 4000;

/** Owns the processes and folders of one run. However the run ends, they go, each process by its id. */
export class Workspace {
  /** The last words of each process that ended without being told to. */
  readonly crashes: string[] = [];
  readonly #janitor: ChildProcess;
  readonly #running = new Map<ChildProcess, NodeJS.Signals>();
  readonly #daemons: Daemon[] = [];
  readonly #folders: string[] = [];

  private constructor(janitor: ChildProcess) {
    this.#janitor = janitor;
  }

  static async use<T>(work: (workspace: Workspace) => Promise<T>): Promise<T> {
    // Detached, so that Ctrl-C does not reach it.
    const janitor = fork(join(import.meta.dirname, "janitor.ts"), { detached: true });
    await once(janitor, "message");
    const workspace = new Workspace(janitor);
    try {
      return await work(workspace);
    } finally {
      await workspace.#close();
    }
  }

  async folder(parent = tmpdir()): Promise<string> {
    await mkdir(parent, { recursive: true });
    const folder = await mkdtemp(join(parent, "waybill-rig-"));
    await chmod(folder, 0o700);
    this.#folders.push(folder);
    this.#tellJanitor();
    return folder;
  }

  async start(program: Program): Promise<Daemon> {
    let child: ChildProcess | undefined;
    const daemon: Daemon = {
      get pid() {
        return child?.pid;
      },
      start: async () => {
        if (!this.#janitor.connected) throw new Error(`The run has ended, so ${program.name} cannot start`);
        const started = spawn(program.command, program.args, { ...program.options, stdio: ["ignore", "pipe", "pipe"] });
        await once(started, "spawn");
        child = started;
        this.#watch(started, program);
        const isReady = (): Promise<boolean> => {
          if (!this.#running.has(started)) throw new Error(this.crashes.at(-1) ?? `${program.name} was stopped`);
          return program.isReady().catch(() => false);
        };
        if (!(await waitFor(isReady, startTimeoutMs))) throw new Error(`${program.name} did not become ready`);
      },
      stop: async (signal = program.killSignal) => {
        if (!child || !this.#running.has(child)) return;
        child.kill(signal);
        await once(child, "exit");
      },
    };
    this.#daemons.push(daemon);
    await daemon.start();
    return daemon;
  }

  #watch(child: ChildProcess, { name, killSignal }: Program): void {
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream?.setEncoding("utf8").on("data", (text: string) => {
        output = (output + text).slice(-keptOutputLength);
      });
    }
    this.#running.set(child, killSignal);
    this.#tellJanitor();
    child.once("exit", (code, signal) => {
      if (!child.killed) this.crashes.push(`${name} ended by itself (${signal ?? code}):\n${output}`);
      this.#running.delete(child);
      this.#tellJanitor();
    });
  }

  #tellJanitor(): void {
    const processes = [...this.#running].map(([{ pid }, signal]) => ({ pid: pid as number, signal }));
    if (this.#janitor.connected) this.#janitor.send({ processes, folders: this.#folders } satisfies Leftovers);
  }

  async #close(): Promise<void> {
    for (const daemon of this.#daemons.toReversed()) await daemon.stop();
    for (const folder of this.#folders) await rm(folder, { recursive: true, force: true });
    this.#janitor.disconnect();
  }
}
