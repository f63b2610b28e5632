import { Command } from "commander";
import { examples } from "../help.ts";
import { exportEvents } from "./events.ts";
import { exportMessages } from "./messages.ts";

export const exportLog = new Command("export")
  .summary("write messages or events as CSV or JSON Lines")
  .description("Write all of the log that matches to standard output. An export that is cut short exits with 1.")
  .addCommand(exportMessages)
  .addCommand(exportEvents)
  .addHelpText(
    "after",
    examples(
      "waybill export messages --since 2030-01-01 --until 2030-02-01 > january.csv",
      "waybill export events --type bounced --format jsonl > bounces.jsonl",
    ),
  );
