import { Command } from "commander";
import { addFilterOptions, checkFlags } from "../filter-options.ts";
import { examples } from "../help.ts";
import {
  addExportOptions,
  addPageOptions,
  explainSearchError,
  type ListOptions,
  printPage,
  printRecords,
  queryValues,
} from "../listing.ts";
import { operate } from "../operator.ts";

const searchCommand = (): Command =>
  addFilterOptions(new Command("messages"))
    .option("--possible-duplicate", "mail that a recipient may have got more than once")
    .argument("[search...]", "an address, our id, a provider's id, or part of a subject");

const valuesOf = async (command: Command): Promise<object> => ({
  ...(await queryValues(command)),
  q: command.args.length > 0 ? command.args.join(" ") : undefined,
  possible_duplicate: command.getOptionValue("possibleDuplicate") && "true",
});

export const messages = addPageOptions(searchCommand())
  .summary("find mail in the log")
  .description("List the messages that match, newest first.")
  .addHelpText(
    "after",
    examples(
      "waybill messages ada@customer.example",
      "waybill messages --status failed,bounced --since 2h",
      "waybill messages --tag order=1042 --format json",
    ),
  )
  .action(async (_search: string[], options: ListOptions) => {
    const { messageSearchSchema, pageFields } = await import("@waybill/core");
    const query = await checkFlags(messageSearchSchema.extend(pageFields), await valuesOf(messages));
    const page = await operate(options, ({ db, act, store }) =>
      store.searchMessages(db, store.toMessageFilter(query, act.now), query),
    ).catch(explainSearchError);
    await printPage("messages", page, options.format);
  });

export const exportMessages = addExportOptions(searchCommand())
  .description("Write every message that matches, newest first.")
  .action(async (_search: string[], options: ListOptions) => {
    const { messageSearchSchema } = await import("@waybill/core");
    const query = await checkFlags(messageSearchSchema, await valuesOf(exportMessages));
    await operate(options, ({ db, act, store }) =>
      printRecords("messages", store.exportMessages(db, store.toMessageFilter(query, act.now)), options.format),
    ).catch(explainSearchError);
  });
