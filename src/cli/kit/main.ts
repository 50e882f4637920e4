import { asWtError, EXIT, systemCode } from "../../platform/errors.ts";
import { onIgnoredSetting } from "../../settings/ignored.ts";
import { log, outputFailure } from "./output.ts";

/** Runs a binary's work, prints its error as cause and next step, and sets the exit code. */
export async function main(work: () => Promise<number>): Promise<void> {
  onIgnoredSetting((remark) => log.warn(remark));
  try {
    process.exitCode = await work();
    if (outputFailure()) throw outputFailure();
  } catch (thrown) {
    // The reader has had enough, as in `wt list | head -1`.
    if (systemCode(thrown) === "EPIPE") return;
    const { message, details } = asWtError(thrown);
    log.error(message);
    log.info(details.next);
    if (process.env.WT_DEBUG) console.error(thrown);
    process.exitCode = EXIT[details.exit];
  }
}
