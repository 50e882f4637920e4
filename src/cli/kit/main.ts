import { asWtError, EXIT, systemCode } from "../../platform/errors.ts";
import { log } from "./output.ts";

/** Runs a binary's work, prints its error as cause and next step, and sets the exit code. */
export async function main(work: () => Promise<number>): Promise<void> {
  try {
    process.exitCode = await work();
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
