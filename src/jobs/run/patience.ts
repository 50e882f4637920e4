import { systemCode } from "../../platform/errors.ts";

/**
 * Waits out a store that is locked or full, since what an agent has done must not be thrown away for that. `work` must
 * change nothing when the store refuses it, as a transaction does, and a child whose start is recorded first.
 */
export async function patiently<Result>(
  signal: AbortSignal | undefined,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  for (; ; await Bun.sleep(1000)) {
    try {
      return await work();
    } catch (error) {
      if (signal?.aborted || !/^SQLITE_(BUSY|LOCKED|FULL|IOERR)/.test(systemCode(error) ?? "")) throw error;
    }
  }
}
