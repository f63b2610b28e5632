import { writeFile } from "node:fs/promises";
import { Command } from "commander";
import { type ConfigOptions, configOption, defaultConfigFile } from "../config/locate.ts";
import { configTemplate } from "../config/template.ts";
import { examples } from "../help.ts";
import { codeOf, UserError } from "../user-error.ts";

export const init = new Command("init")
  .summary("write a configuration with fresh keys")
  .description("Write a commented configuration with fresh keys, readable by you alone. It never replaces a file.")
  .addOption(configOption(defaultConfigFile))
  .addHelpText("after", examples("waybill init", "waybill init --config /etc/waybill/waybill.yaml"))
  .action(async ({ config: file = defaultConfigFile }: ConfigOptions) => {
    await writeFile(file, configTemplate(), { flag: "wx", mode: 0o600 }).catch((error: unknown) => {
      if (codeOf(error) !== "EEXIST") throw error;
      throw new UserError(`${file} already exists and was left as it is; move it, or name another with --config`);
    });
    console.log(`Wrote ${file} with fresh keys. Add a provider to it, then run \`waybill serve\`.`);
  });
