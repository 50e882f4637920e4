import { asWtError, EXIT, failed, systemCode } from "../../platform/errors.ts";
import { onIgnoredSetting } from "../../settings/ignored.ts";
import { log, outputFailure, printFailure } from "./output.ts";

/** Runs a binary's work, prints its error as cause and next step, and sets the exit code. */
export async function main(work: () => Promise<number>): Promise<void> {
  onIgnoredSetting((remark) => log.warn(remark));
  try {
    const code = await work();
    process.exitCode = code;
    if (code !== 0) printFailure(failed("failed", `The command exited ${code}.`, "Its reason is on stderr."));
    if (outputFailure()) throw outputFailure();
  } catch (thrown) {
    // The reader has had enough, as in `wt list | head -1`.
    if (systemCode(thrown) === "EPIPE") return;
    const error = asWtError(thrown);
    const { message, details } = error;
    log.error(message);
    log.info(details.next);
    if (process.env.WT_DEBUG) console.error(thrown);
    process.exitCode = EXIT[details.exit];
    try {
      printFailure(error);
    } catch {
      // The error has been told on stderr, and its exit code stands.
    }
  }
}
