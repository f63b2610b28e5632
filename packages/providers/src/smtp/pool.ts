import { type Clock, second } from "@waybill/core";
import type { SMTPError } from "nodemailer/lib/smtp-connection";
import { preload } from "../preload.ts";
import { type Envelope, Session, type Transaction } from "./session.ts";
import { connectionOptions, type SmtpConfig } from "./settings.ts";

/** Shorter than a busy server's patience (Postfix allows 10 s under stress), so that we close first. */
const idleMs = 5 * second;
/** Servers end a connection that has carried too many. */
const mailsPerConnection = 100;

export interface Pool {
  send(envelope: Envelope, message: Buffer, signal: AbortSignal): Promise<Transaction>;
  /** Opens a connection of its own, logs in and leaves. Gives the failure, if any. */
  check(signal: AbortSignal): Promise<SMTPError | undefined>;
  close(): void;
}

/**
 * Nodemailer's own pool sends a message again when its connection closes, and cannot be told to stop at a deadline.
 * This one has no queue: `max_in_flight` bounds the calls, and so the connections.
 */
export function createPool(config: SmtpConfig, clock: Clock): Pool {
  const library = preload(() => import("nodemailer/lib/smtp-connection"));
  const login = config.username && config.password ? { user: config.username, pass: config.password } : undefined;
  /** Each with the function that cancels its timer, the longest idle first. */
  const idle = new Map<Session, () => void>();
  let closed = false;

  const newSession = async (): Promise<Session> => new Session(new (await library).default(connectionOptions(config)));

  function takeIdle(): Session | undefined {
    // The latest first, so that connections which are no longer needed time out.
    for (const [session, cancelTimer] of [...idle].reverse()) {
      idle.delete(session);
      cancelTimer();
      if (session.isOpen) return session;
    }
    return undefined;
  }

  function retire(session: Session): void {
    idle.delete(session);
    session.quit();
  }

  function release(session: Session): void {
    if (closed || !session.isOpen || session.mailsSent >= mailsPerConnection) {
      session.quit();
      return;
    }
    const cancelTimer = clock.at(clock.now() + idleMs, () => retire(session));
    idle.set(session, cancelTimer);
  }

  return {
    async send(envelope, message, signal) {
      let session = takeIdle();
      if (!session) {
        session = await newSession();
        const error = await session.open(login, signal);
        if (error) return { kind: "failed", error, dataEnded: false, rejections: [] };
      }
      const transaction = await session.transact(envelope, message, signal);
      release(session);
      return transaction;
    },
    async check(signal) {
      const session = await newSession();
      const error = await session.open(login, signal);
      session.quit();
      return error;
    },
    close() {
      closed = true;
      for (let session = takeIdle(); session; session = takeIdle()) session.quit();
    },
  };
}
