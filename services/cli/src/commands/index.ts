import type { Command } from "commander";
import { fault } from "./fault.ts";
import { init } from "./init.ts";
import { migrate } from "./migrate.ts";
import { sandbox } from "./sandbox.ts";
import { send } from "./send.ts";
import { serve } from "./serve.ts";
import { sql } from "./sql.ts";

/** In the order of `--help`. All of them load on every run, so each imports what is heavy inside its action. */
export const commands: Command[] = [
  // Getting started.
  sandbox,
  fault,
  init,
  // Running.
  serve,
  migrate,
  // Mail and its log.
  send,
  sql,
];
