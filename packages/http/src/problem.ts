import { STATUS_CODES } from "node:http";
import type { FieldError } from "@waybill/core";

export interface ProblemExtras {
  /** The request field or header at fault, such as `to[2]`. */
  field?: string;
  /** Every fault found, when there may be several. */
  errors?: FieldError[];
  /** Response headers; not part of the document. */
  headers?: Record<string, string>;
}

/** An RFC 9457 problem document. `detail` must hold no part of a body and no key. */
export function problem(status: number, detail: string, { headers, ...members }: ProblemExtras = {}): Response {
  const document = { type: "about:blank", title: STATUS_CODES[status], status, detail, ...members };
  return new Response(JSON.stringify(document), {
    status,
    headers: { "content-type": "application/problem+json", ...headers },
  });
}

/** A problem that can be thrown: an app from `createApp` answers with it, and a route may catch and reshape it. */
export class ProblemError extends Error {
  readonly status: number;
  readonly extras: ProblemExtras;

  constructor(status: number, detail: string, extras: ProblemExtras = {}) {
    super(detail);
    this.name = "ProblemError";
    this.status = status;
    this.extras = extras;
  }
}

/** A problem with one or more fields. `field` names the first. */
export function fieldProblem(status: number, errors: FieldError[]): Response {
  const detail = errors.map(({ field, message }) => `${field}: ${message}`).join("; ");
  return problem(status, detail, { field: errors[0]?.field, errors });
}

/** The headers of every 503. */
export const retrySoon = { "retry-after": "2" };
