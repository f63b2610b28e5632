import type { Line } from "./line.ts";
import type { Outlet, Standing } from "./outlet.ts";

/** How long mail waits for a provider that keeps throttling before it spills to the next. */
const spillAfterMs = 3000;

const firstChoiceWeight = 100;

/** All that choosing needs to know, so that a command can ask without loading the providers' SDKs. */
interface Candidate {
  provider: { name: string };
  standing: Standing;
}

const isSpilling = (standing: Standing, now: number): boolean =>
  standing.throttledUntil > now && standing.throttledUntil - standing.throttledSince > spillAfterMs;

const isUsable = ({ paused, health, trials }: Standing): boolean =>
  !paused && (health === "up" || health === "silent" || trials > 0);

const mayTake = (line: Line, { provider, standing }: Candidate): boolean =>
  isUsable(standing) && !line.unfit.includes(provider.name) && !line.tried.includes(provider.name);

/**
 * The provider whose turn it is for this line, whether or not it has room just now: mail waits for a busy provider
 * and passes over a sick one. A silent or throttling provider is still better than none, except that mail does
 * not sit out a long `Retry-After` when a new pass would let it ask the others again.
 *
 * `precious` mail, which is urgent or already in doubt, is used for a trial only when nothing else can take it.
 */
export function choose<Choice extends Candidate>(
  outlets: Choice[],
  line: Line,
  precious: boolean,
  now: number,
): Choice | undefined {
  const waitUntil = line.tried.length > 0 ? now + spillAfterMs : Infinity;
  const usable = outlets.filter((outlet) => mayTake(line, outlet) && outlet.standing.throttledUntil <= waitUntil);
  const isGood = ({ standing }: Choice): boolean =>
    (standing.health === "up" || (standing.trials > 0 && !precious)) && !isSpilling(standing, now);
  return usable.find(isGood) ?? usable.find(({ standing }) => standing.health === "up") ?? usable[0];
}

/**
 * Gives each healthy provider with a `weight` its share of the mail that would go to `first`.
 * `random` is in [0, 1).
 */
export function spread(outlets: Outlet[], line: Line, first: Outlet, random: number): Outlet {
  if (first.standing.health !== "up") return first;
  const others = outlets.filter(
    (outlet) => outlet !== first && outlet.provider.weight && outlet.standing.health === "up" && mayTake(line, outlet),
  );
  const weightOf = (outlet: Outlet): number => outlet.provider.weight ?? firstChoiceWeight;
  let point = random * others.reduce((sum, outlet) => sum + weightOf(outlet), weightOf(first));
  for (const outlet of others) {
    point -= weightOf(outlet);
    if (point < 0) return outlet;
  }
  return first;
}
