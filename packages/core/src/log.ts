type LogMethod = (fields: object, message: string) => void;

/** The part of pino that we use. Nothing logged may hold a body, a raw payload, a clicked link or a key. */
export interface Log {
  debug: LogMethod;
  info: LogMethod;
  warn: LogMethod;
  error: LogMethod;
}
