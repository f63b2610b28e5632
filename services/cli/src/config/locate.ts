import { existsSync } from "node:fs";
import { Option } from "commander";
import { isSandboxRunning, sandboxConfigFile, sandboxDir } from "../sandbox/files.ts";
import type { Config } from "./schema.ts";

export const defaultConfigFile = "waybill.yaml";

/** Lies beside a configuration, for editors. */
export const schemaFile = "waybill.schema.json";

export interface ConfigOptions {
  config?: string;
}

export const configOption = (fallback = `the sandbox running in this folder, else ${defaultConfigFile}`): Option =>
  new Option("-c, --config <file>", `the configuration; without it, ${fallback}`).env("WAYBILL_CONFIG");

/** A running sandbox comes first: someone who is trying a command out must not reach real providers or real data. */
function locateConfig(): string {
  const sandbox = sandboxConfigFile(sandboxDir);
  if (!existsSync(defaultConfigFile)) return existsSync(sandbox) ? sandbox : defaultConfigFile;
  if (!isSandboxRunning(sandboxDir)) return defaultConfigFile;
  console.error(`Using the sandbox that is running here. For your own set-up, add --config ${defaultConfigFile}.`);
  return sandbox;
}

/** The configuration that a command should act on. */
export async function findConfig(options: ConfigOptions): Promise<Config> {
  const { loadConfig } = await import("./load.ts");
  return loadConfig(options.config ?? locateConfig());
}
