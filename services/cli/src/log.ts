import type { Log } from "@waybill/core";
import { Option } from "commander";

export interface LogOptions {
  logLevel: keyof Log;
}

export const logLevelOption = (): Option =>
  new Option("--log-level <level>", "the least that is logged")
    .choices(["debug", "info", "warn", "error"])
    .default("info")
    .env("WAYBILL_LOG_LEVEL");

/** One JSON object a line, or plain lines when the stream is a terminal. */
export async function createLog(level: keyof Log, stream: NodeJS.WriteStream = process.stdout): Promise<Log> {
  const { pino } = await import("pino");
  const options = {
    level,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  };
  if (!stream.isTTY) return pino<never>(options, stream);
  const { default: pretty } = await import("pino-pretty");
  return pino<never>(options, pretty({ destination: stream, singleLine: true, ignore: "pid,hostname" }));
}
