import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { again, browse } from "../browse.ts";
import { expectCount, expectRows } from "../check.ts";
import { commandFigure, runCommand } from "../command.ts";
import { type Figure, whole } from "../figures.ts";
import { loadLog, messagesPerPerson } from "../history.ts";
import { times } from "../mail.ts";
import { signIn } from "../operator.ts";
import type { Stage } from "../stage.ts";

function bounceRow(): string {
  const name = crypto.randomUUID();
  return `${name}@Mail-${name.slice(0, 2)}.example,HardBounce,2026-05-04T10:00:00Z\n`;
}

export async function* importing(stage: Stage): AsyncIterable<Figure> {
  const served = await stage.serve(["send"]);
  const file = join(served.folder, "bounces.csv");
  let total = 0;
  for (const rows of [100, stage.messages * 50]) {
    await writeFile(file, `Email Address,Reason,Created\n${times(rows, bounceRow).join("")}`);
    const ran = await runCommand(stage, served, "suppressions", "import", file);
    total += rows;
    await expectRows(stage, "suppressions where reason = 'hard_bounce'", total);
    yield commandFigure(`\`waybill suppressions import\`, ${whole(rows)} rows`, ran, rows);
  }

  const ran = await runCommand(stage, served, "suppressions", "export");
  expectCount("lines", ran.lines, total + 1);
  yield commandFigure("`waybill suppressions export` of those", ran, total);
  const operator = await signIn(served.apiUrl);
  yield operator.time("Console: suppressions", again("/console/suppressions", "@mail-"));
}

/** What an operator does with a month's log, all of whose bodies and payloads are still kept. */
export async function* chores(stage: Stage): AsyncIterable<Figure> {
  const size = stage.messages * 5;
  await loadLog(stage, size, 29);
  const served = await stage.serve(["send"]);
  yield* browse(stage, served);

  const status = await runCommand(stage, served, "status");
  if (!status.output.includes("ses")) throw new Error("The status names no provider");
  yield commandFigure("`waybill status`, start to end", status);

  for (const [name, format, rows] of [
    ["messages", "csv", size],
    ["events", "jsonl", 2 * size],
  ] as const) {
    const ran = await runCommand(stage, served, "export", name, "--format", format);
    expectCount("lines", ran.lines, format === "csv" ? rows + 1 : rows);
    yield commandFigure(`\`waybill export ${name}\`, ${whole(rows)} as ${format}`, ran, rows);
  }

  const [{ address = "" } = {}] = await stage.postgres.rows("select address from message_recipients limit 1");
  const erased = await runCommand(stage, served, "erase", address);
  await expectRows(stage, "message_recipients where address like '%@erased.invalid'", messagesPerPerson);
  await expectRows(stage, `message_bodies where strpos(mail, '${address}') > 0`, 0);
  await expectRows(stage, `webhook_payloads where strpos(body, '${address}') > 0`, 0);
  yield commandFigure(`\`waybill erase\`, among ${whole(size)} messages with bodies and payloads`, erased);
}
