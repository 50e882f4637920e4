// Shell agents and a daemon, for tests of jobs.
import { shellQuote } from "../../src/platform/shell-quote.ts";
import { type Place, until } from "./lab.ts";

/** The text of a valid result. */
export const result = (fields: object = {}) =>
  JSON.stringify({ wt_result: { decision: "approved", summary: "Done", ...fields } });

/** A shell command that prints one. */
export const say = (fields: object = {}) => `printf '%s\\n' ${shellQuote(result(fields))}`;

export const shellAgent = (repo: Place, name: string, script: string, ...flags: string[]) =>
  repo.json("agent", "subscribe", name, "--runtime", "shell", "--session", script, ...flags);

/** A daemon that is stopped at the end of the test, and its agents with it. */
export async function startDaemon(place: Place, ...flags: string[]) {
  place.lab.defer(() => place.wt("daemon", "stop"));
  return await place.json("daemon", "start", ...flags);
}

/** Waits until no job is queued or running, and returns them all, oldest first. */
export function settledJobs(place: Place): Promise<any[]> {
  return until(
    async () =>
      `the jobs to end:\n${(await place.wt("job", "list")).stdout}${(await place.wt("daemon", "logs")).stdout}`,
    async () => {
      const jobs = await place.json("job", "list", "--all");
      return jobs.every(({ finished_at }) => finished_at) && jobs.reverse();
    },
  );
}

export const eventTypes = async (place: Place, id: string): Promise<string[]> =>
  (await place.json("job", "events", id)).map(({ type }) => type);
