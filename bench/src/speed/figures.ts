import type { Rate } from "./measure.ts";

/** One line of the results. */
export interface Figure {
  path: string;
  result: string;
  notes?: string;
}

export const whole = (value: number): string => Math.round(value).toLocaleString("en");

export const milliseconds = (value: number): string => `${value < 10 ? value.toFixed(1) : whole(value)} ms`;

export function rateFigure(path: string, rate: Rate, baseline?: { name: string; rate: Rate }): Figure {
  const ratio = baseline && `${(rate.perSecond / baseline.rate.perSecond).toFixed(2)} × ${baseline.name}`;
  const notes = [
    baseline && `${ratio} (${whole(baseline.rate.perSecond)}/s)`,
    rate.p99Ms !== undefined && `p99 ${milliseconds(rate.p99Ms)}`,
    `Node ${whole(rate.nodeMicroseconds)} µs`,
    rate.postgresMicroseconds > 0 && `PostgreSQL ${whole(rate.postgresMicroseconds)} µs`,
  ];
  return { path, result: `${whole(rate.perSecond)}/s`, notes: notes.filter(Boolean).join("; ") };
}

export const tableHead = "| Path | Result | Notes |\n|---|---|---|";

export const tableRow = ({ path, result, notes = "" }: Figure): string => `| ${path} | ${result} | ${notes} |`;
