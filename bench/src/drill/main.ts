import { parseArgs } from "node:util";
import { buildWaybill, Workspace } from "../rig/index.ts";
import { hasFailed, printFigures, printRun } from "./report.ts";
import { type DrillResult, runDrill } from "./run.ts";
import { runTimings } from "./timings/index.ts";

const usage = `Usage: npm run drill -- [--messages 20000] [--seeds 1,2,3]
       npm run drill -- --timings`;

const fewestMessages = 2000;

function readFlags(): { messages: number; seeds: number[]; timings: boolean; help: boolean } {
  const { values } = parseArgs({
    options: {
      messages: { type: "string", default: "20000" },
      seeds: { type: "string", default: "1" },
      timings: { type: "boolean", default: false },
      help: { type: "boolean", default: false },
    },
  });
  if (!/^\d{1,6}$/.test(values.messages) || Number(values.messages) < fewestMessages) {
    throw new Error(`--messages takes a number from ${fewestMessages} to 999999; fewer would not meet every fault.`);
  }
  if (!/^\d{1,9}(,\d{1,9})*$/.test(values.seeds)) throw new Error("--seeds takes whole numbers, such as 1,2,3.");
  return { ...values, messages: Number(values.messages), seeds: values.seeds.split(",").map(Number) };
}

async function drill(command: string, seeds: number[], messages: number): Promise<boolean> {
  const results: DrillResult[] = [];
  for (const seed of seeds) {
    console.log(`\nSeed ${seed}: ${messages} messages`);
    const result = await runDrill(command, seed, messages);
    printRun(result);
    results.push(result);
  }
  printFigures(results);
  return !results.some(hasFailed);
}

let flags: ReturnType<typeof readFlags>;
try {
  flags = readFlags();
} catch (error) {
  console.error(`${(error as Error).message}\n${usage}`);
  process.exit(2);
}

if (flags.help) console.log(usage);
else {
  const passed = await Workspace.use(async (workspace) => {
    const command = await buildWaybill(workspace);
    return flags.timings ? runTimings(command) : drill(command, flags.seeds, flags.messages);
  });
  console.log(passed ? "The drill passed." : "The drill FAILED.");
  process.exitCode = passed ? 0 : 1;
}
