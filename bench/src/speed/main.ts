import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { buildWaybill, Workspace } from "../rig/index.ts";
import { tableHead, tableRow } from "./figures.ts";
import { accept } from "./paths/accept.ts";
import { embedded, endToEnd, slowProvider, toTheDoor, twoSenders } from "./paths/carry.ts";
import { intake } from "./paths/intake.ts";
import { start } from "./paths/start.ts";
import { type Path, withStage } from "./stage.ts";

const groups: Record<string, Record<string, Path>> = {
  main: {
    accept,
    ses: endToEnd("ses"),
    postmark: endToEnd("postmark"),
    resend: endToEnd("resend"),
    intake: intake("resend", "Standard Webhooks"),
    sns: intake("ses", "SNS"),
    door: toTheDoor,
    slow: slowProvider,
    senders: twoSenders,
    embedded,
    start,
  },
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { messages: { type: "string", default: "20000" }, runs: { type: "string", default: "3" } },
});
const [messages, runs] = [Number(values.messages), Number(values.runs)];
const paths: Record<string, Path> = Object.assign({}, ...Object.values(groups));
const chosen = (positionals.length > 0 ? positionals : ["main"]).flatMap((name) =>
  Object.keys(groups[name] ?? { [name]: 0 }),
);

if (!chosen.every((name) => name in paths) || !(messages > 0 && messages % 1000 === 0) || !(runs >= 1)) {
  console.error("Usage: npm run bench -- [GROUP or PATH...] [--messages THOUSANDS] [--runs N]");
  for (const [name, members] of Object.entries(groups)) console.error(`  ${name}: ${Object.keys(members).join(", ")}`);
  process.exit(2);
}

await Workspace.use(async (workspace) => {
  const command = await buildWaybill(workspace);
  console.log(
    `${availableParallelism()} × ${cpus()[0]?.model}, Node ${process.versions.node}. CPU times are per item.\n`,
  );
  console.log(tableHead);
  for (const name of chosen) {
    await withStage({ command, messages, runs }, async (stage) => {
      for await (const figure of (paths[name] as Path)(stage)) console.log(tableRow(figure));
    });
  }
});
