import { again, overview } from "../browse.ts";
import { expectRows } from "../check.ts";
import { comparison, on, secondStage } from "../compare.ts";
import { type Figure, whole } from "../figures.ts";
import { loadBacklog } from "../history.ts";
import { measure } from "../measure.ts";
import { signIn } from "../operator.ts";
import { type Path, posting } from "../stage.ts";
import { peakMegabytes } from "../usage.ts";

const rateLimit = 14;

/** Accepting behind this many queued messages, against a paused store that began empty. */
export const backlog = (size: number): Path =>
  async function* (stage) {
    await loadBacklog(stage, size);
    await stage.pause();
    const sender = await stage.serve(["send"], { providers: [{ ...stage.provider("ses"), rate_limit: rateLimit }] });
    const queued = `${whole(size)} queued`;

    const operator = await signIn(sender.apiUrl);
    yield operator.time(`\`GET /providers\` with ${queued}`, again("/providers", `"due":${size},`));
    yield overview(operator, `Console: overview with ${queued}`);

    const empty = await secondStage(stage);
    const idle = await empty.serve(["send"]);
    await empty.pause();
    async function* accepting(state: string): AsyncIterable<Figure> {
      const [baseline, rate] = await measure(
        { ...stage.plan, count: stage.messages / 2 },
        on(empty, posting(idle.pid, idle.api)),
        posting(sender.pid, sender.api),
      );
      await expectRows(stage, "outbound_messages", size + (await empty.postgres.count("outbound_messages")));
      yield comparison(`\`POST /send\` accepted with ${queued}, ${state}`, rate, "no backlog", baseline);
      const [result, without] = [sender, idle].map(({ pid }) => `${whole(peakMegabytes(pid))} MB`) as [string, string];
      yield { path: "Peak memory of that process", result, notes: `${without} with no backlog` };
    }

    yield* accepting("paused");
    await stage.postgres.rows("delete from pauses");
    yield* accepting(`sending ${rateLimit}/s`);
    if (stage.standIn.taken === 0) throw new Error("Nothing was sent from the backlog");
  };
