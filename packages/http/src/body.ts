import { Readable } from "node:stream";
import { second } from "@waybill/core";
import type { Context } from "hono";
import { createAllowance } from "./allowance.ts";
import type { Exchange } from "./listen.ts";
import { ProblemError, retrySoon } from "./problem.ts";

export const megabyte = 1024 * 1024;

/** No webhook is larger, so callers without a key can neither wait for the allowance nor hold it. */
const smallBodyBytes = 2 * megabyte;

/** Shared by the whole process. A body costs several times its size while it is parsed and stored. */
const largeBodies = createAllowance(64 * megabyte);
const longestWaitMs = 120 * second;

/** An upload that holds part of the allowance must bring this many bytes in each interval. */
const pace = { bytes: megabyte / 4, intervalMs: 10 * second };

/**
 * The request's bytes. Throws a `ProblemError`: 413 past the limit, 408 when a large upload stalls, 503 when its turn
 * does not come, 400 when the client hangs up. A large body waits, unread, until others have been answered.
 */
export function readBody(c: Context, limitBytes: number): Promise<Buffer> {
  const declaredBytes = Number(c.req.header("content-length") ?? 0);
  if (declaredBytes > limitBytes) return Promise.reject(tooLarge(limitBytes));

  // A request made by `app.request()` has no socket.
  const exchange: Partial<Exchange> = c.env ?? {};
  const stream: Readable = exchange.incoming ?? Readable.from(c.req.raw.body ?? []);
  return readStream(stream, { limitBytes, declaredBytes, afterAnswer: exchange.afterAnswer });
}

export interface Upload extends Partial<Pick<Exchange, "afterAnswer">> {
  limitBytes: number;
  /** Only a size that the protocol holds the client to. */
  declaredBytes?: number;
}

/** `readBody` for any protocol. The allowance is given back when the caller runs `afterAnswer`. */
export function readStream(stream: Readable, { limitBytes, declaredBytes = 0, afterAnswer }: Upload): Promise<Buffer> {
  if (stream.destroyed) return Promise.reject(cutShort());

  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    /** A large body of known size is gathered here instead, so that it is never in memory twice. */
    let whole: Buffer | undefined;
    let receivedBytes = 0;
    let isLarge = false;
    let timer: NodeJS.Timeout | undefined;

    function stopReading(): void {
      clearTimeout(timer);
      stream.off("data", onData).off("end", onEnd).off("close", onClose);
      chunks.length = 0;
      whole = undefined;
    }

    function fail(error: ProblemError): void {
      stopReading();
      reject(error);
    }

    function onData(chunk: Buffer): void {
      if (whole) chunk.copy(whole, receivedBytes);
      else chunks.push(chunk);
      receivedBytes += chunk.length;
      if (receivedBytes > limitBytes) fail(tooLarge(limitBytes));
      else if (receivedBytes > smallBodyBytes && !isLarge) waitForTurn(limitBytes);
    }

    function onEnd(): void {
      resolve(whole?.subarray(0, receivedBytes) ?? Buffer.concat(chunks, receivedBytes));
      stopReading();
    }

    function onClose(): void {
      fail(cutShort());
    }

    function waitForTurn(bytes: number): void {
      isLarge = true;
      if (!afterAnswer) return;
      stream.pause();
      timer = setTimeout(() => fail(tooBusy()), longestWaitMs);
      const giveBack = largeBodies.claim(bytes, () => {
        clearTimeout(timer);
        if (declaredBytes > smallBodyBytes) whole = Buffer.allocUnsafe(declaredBytes);
        watchPace();
        stream.resume();
      });
      afterAnswer.push(giveBack, () => clearTimeout(timer));
    }

    function watchPace(): void {
      const dueBytes = receivedBytes + pace.bytes;
      timer = setTimeout(() => (receivedBytes < dueBytes ? fail(tooSlow()) : watchPace()), pace.intervalMs);
    }

    stream.on("data", onData).on("end", onEnd).on("close", onClose);
    if (declaredBytes > smallBodyBytes) waitForTurn(declaredBytes);
  });
}

const tooLarge = (limitBytes: number): ProblemError =>
  new ProblemError(413, `The request body is larger than ${limitBytes} bytes.`, { field: "body" });

const cutShort = (): ProblemError => new ProblemError(400, "The request body was cut short.", { field: "body" });

const tooSlow = (): ProblemError => new ProblemError(408, "The request body arrived too slowly.", { field: "body" });

const tooBusy = (): ProblemError =>
  new ProblemError(503, "Too many large requests are waiting. Try again.", { headers: retrySoon });
