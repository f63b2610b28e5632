import { Command } from "commander";
import { checkFlags } from "../filter-options.ts";
import { examples } from "../help.ts";
import {
  addExportOptions,
  addPageOptions,
  addQueryOptions,
  explainSearchError,
  type ListOptions,
  printPage,
  printRecords,
  queryValues,
} from "../listing.ts";
import { operate } from "../operator.ts";

const searchCommand = (): Command =>
  addQueryOptions(new Command("events"), {
    "--message-id <id>": "events of this message",
    "--recipient <address>": "events about this address",
    "--provider-message-id <id>": "events of the mail that a provider knows by this id",
    "--type <type>": "events of this type, such as bounced; repeat for more",
    "--bounce-class <class>": "hard, soft or block bounces",
    "--provider <name>": "events from this provider",
    "--app <name>": "events of mail sent with the key of this name",
    "--linked <true|false>": "events that belong to a message of ours, or those that do not",
    "--since <time>": "events received from then on: an ISO 8601 time, a day in UTC, or how long ago, such as 2h",
    "--until <time>": "events received before then",
  });

export const events = addPageOptions(searchCommand())
  .summary("find what providers reported")
  .description("List the events that match, the latest received first.")
  .addHelpText(
    "after",
    examples("waybill events --recipient ada@customer.example", "waybill events --type bounced,complained --since 1d"),
  )
  .action(async (options: ListOptions) => {
    const { eventSearchSchema, pageFields } = await import("@waybill/core");
    const query = await checkFlags(eventSearchSchema.extend(pageFields), await queryValues(events));
    const page = await operate(options, ({ db, act, store }) =>
      store.searchEvents(db, store.toEventFilter(query, act.now), query),
    ).catch(explainSearchError);
    await printPage("events", page, options.format);
  });

export const exportEvents = addExportOptions(searchCommand())
  .description("Write every event that matches, the latest received first.")
  .action(async (options: ListOptions) => {
    const { eventSearchSchema } = await import("@waybill/core");
    const query = await checkFlags(eventSearchSchema, await queryValues(exportEvents));
    await operate(options, ({ db, act, store }) =>
      printRecords("events", store.exportEvents(db, store.toEventFilter(query, act.now)), options.format),
    );
  });
