import { problemOf } from "../jobs/queue/job.ts";
import { asWtError } from "../platform/errors.ts";
import type { Problem } from "./protocol.ts";

/** Anything thrown, as the cause and the next step that the command would print. */
export function problemFrom(error: unknown): Problem {
  if (process.env.WT_DEBUG) console.error(error);
  return problemOf(asWtError(error));
}
