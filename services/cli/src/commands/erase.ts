import type { Receipt, UnfinishedMessage } from "@waybill/store";
import { Command } from "commander";
import { type ConfigOptions, configOption } from "../config/locate.ts";
import { examples } from "../help.ts";
import { operate } from "../operator.ts";
import { printRows } from "../output.ts";
import { loadSecret } from "../secret.ts";
import { UserError } from "../user-error.ts";
import { counted } from "../wording.ts";

const fates: Record<UnfinishedMessage["fate"], string> = {
  canceled: "canceled",
  continues: "goes on to the other recipients",
  in_doubt: "may have gone out already; not sent to this person again",
  in_flight: "in a call to a provider that cannot be taken back; not sent to this person again",
};

function describe({ id, fate, others_affected: others }: UnfinishedMessage): string {
  const loss = `. Its content names this person, so Waybill cannot send it to ${counted(others, "other recipient")}`;
  return `  ${id}  ${fates[fate]}${others > 0 ? loss : ""}`;
}

async function printReceipt({ pseudonym, dry_run, erased_at, tables, unfinished, remains }: Receipt): Promise<void> {
  console.log(dry_run ? "Dry run: nothing was changed. An erasure would do this.\n" : `Erased at ${erased_at}.\n`);
  console.log(`Pseudonym: ${pseudonym}\n`);
  const rows = Object.entries(tables).map(([table, { rewritten, deleted }]) => [table, rewritten, deleted]);
  if (rows.length > 0) await printRows({ columns: ["table", "rewritten", "deleted"], rows }, "table");
  else console.log("No table holds this address.");
  if (unfinished.length > 0) console.log(`\nUnfinished mail:\n${unfinished.map(describe).join("\n")}`);
  console.log(`\nWhat remains:\n${remains.map((line) => `  ${line}`).join("\n")}`);
}

export const erase = new Command("erase")
  .summary("remove a person from every table")
  .description("Remove a person from every table, stop their queued mail, and print a receipt. It cannot be undone.")
  .argument("<address>", "their address, in any spelling")
  .option("--dry-run", "print the receipt, and change nothing")
  .option("--json", "print the receipt as JSON")
  .addOption(configOption())
  .addHelpText(
    "after",
    examples(
      "waybill erase ada@customer.example --dry-run",
      "waybill erase ada@customer.example --json > receipt.json",
    ),
  )
  .action(async (text: string, options: ConfigOptions & { dryRun?: boolean; json?: boolean }) => {
    const parsed = (await import("@waybill/core")).parseErasable(text);
    if (!parsed.ok) throw new UserError(`the address ${parsed.message}`);
    const receipt = await operate(options, async ({ db, config, act, store }) =>
      store.erase(db, await loadSecret(config), parsed.address, act, { dryRun: options.dryRun }),
    );
    if (options.json) console.log(JSON.stringify(receipt));
    else await printReceipt(receipt);
  });
