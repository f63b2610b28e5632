import { minute } from "../clock.ts";

/** How long a provider has to report on a mail before that mail counts as unconfirmed. */
export const confirmationGraceMs = 2 * minute;
/** Mail older than this says nothing about the provider as it is now. */
export const sampleReachMs = 30 * minute;
export const sampleSize = 50;
export const silentTrials = 3;

const smallestSample = 20;
const riseWeight = 0.1;
/** With little traffic an outage takes many minutes to fill the sample, and the norm must not follow it down. */
const fallWeight = 0.001;

/** For each recently accepted mail, newest first, whether the provider has reported an outcome. */
export type Sample = boolean[];

const rateOf = (sample: Sample): number => sample.filter(Boolean).length / sample.length;

const percent = (rate: number): string => `${Math.round(rate * 100)}%`;

/** Compares a sample with the provider's own norm. A provider that never confirmed much has no norm to fall from. */
export function judgeSilence(sample: Sample, norm: number | null): { silent: string } | { norm: number } | undefined {
  if (sample.length < smallestSample) return undefined;
  const rate = rateOf(sample);
  if (norm === null) return { norm: rate };
  if (norm < 0.5 || rate >= norm / 4) return { norm: norm + (rate - norm) * (rate > norm ? riseWeight : fallWeight) };
  return {
    silent: `keeps accepting mail but confirmed ${percent(rate)} of the last ${sample.length}, against its usual ${percent(norm)}`,
  };
}

/** Says why a silent provider can be trusted again. `trial` is the newest mail that it took after falling silent. */
export function judgeRecovery(sample: Sample, trial: Sample): string | undefined {
  if (sample.length > 0 && rateOf(sample) >= 0.5) return "its confirmations have resumed";
  return trial.length > 0 && rateOf(trial) > 0.5 ? "it confirmed the trial mail" : undefined;
}
