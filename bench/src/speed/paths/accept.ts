import { type Figure, rateFigure } from "../figures.ts";
import { asApp, sampleMail, times } from "../mail.ts";
import { measure } from "../measure.ts";
import { posting, type Stage } from "../stage.ts";

const batchSize = 100;

export async function* accept(stage: Stage): AsyncIterable<Figure> {
  const { pid, api } = await stage.serve(["send"]);
  await stage.pause();
  const [bare, single, batch] = await measure(
    stage.plan,
    await stage.baseline("insert"),
    posting(pid, api),
    posting(pid, api, (count) =>
      times(count / batchSize, () => asApp("/send/batch", { messages: times(batchSize, sampleMail) })),
    ),
  );
  const baseline = { name: "bare insert", rate: bare };
  yield rateFigure("`POST /send` accepted, sending paused", single, baseline);
  yield rateFigure(`\`POST /send/batch\` accepted, ${batchSize} messages a request`, batch, baseline);
}
