#!/usr/bin/env node
import { printableText } from "@waybill/formats/printable";
import { Command, type CommanderError } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { commands } from "./commands/index.ts";
import { examples } from "./help.ts";
import { codeOf } from "./user-error.ts";

const exitCodes = { failure: 1, usage: 2 };

const program = new Command("waybill")
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError("Add --help for usage.")
  .exitOverride((error: CommanderError) => process.exit(error.exitCode === 0 ? 0 : exitCodes.usage))
  .addHelpText("after", examples("waybill sandbox", "waybill init && waybill serve", "waybill help send"));
for (const command of commands) {
  program.addCommand(command.copyInheritedSettings(program));
  for (const subcommand of command.commands) subcommand.copyInheritedSettings(program);
}

/** By name, so that the store need not be loaded to tell. */
const expectedErrors = new Set(["UserError", "StoreSetupError", "StoreAwayError"]);

/** The user's mistakes, and what the system or PostgreSQL says, need no stack trace. Our own faults do. */
function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const expected = expectedErrors.has(error.name) || "syscall" in error || "severity" in error;
  return expected ? error.message : (error.stack ?? error.message);
}

// The reader has seen enough, as `head` does.
process.stdout.on("error", (error) => {
  if (codeOf(error) !== "EPIPE") throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (codeOf(error) !== "EPIPE") {
    console.error(`error: ${printableText(describe(error)).replaceAll("\n", "\n       ")}`);
    process.exitCode = exitCodes.failure;
  }
}
