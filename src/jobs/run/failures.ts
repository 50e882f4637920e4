// What to tell a person when a turn goes wrong.
import { failed, refused, type WtError } from "../../platform/errors.ts";
import { listSome } from "../../platform/text.ts";
import { headlessOf } from "../../runtimes/runtimes.ts";
import type { Agent } from "../agents/records.ts";
import type { TurnReport } from "./turn.ts";

type Subject = Pick<Agent, "name" | "runtime" | "session" | "autonomy_policy">;

/** `again` is the command that repeats the attempt. What a person can put right is `refused`, which blocks a job. */
export function explainFailure(agent: Subject, failure: NonNullable<TurnReport["failure"]>, again: string): WtError {
  const { name, runtime, session } = agent;
  const said = failure.text.replace(/\s+/g, " ").slice(0, 500);
  switch (failure.kind) {
    case "no-login":
      return refused(
        "no-login",
        `${runtime} is not logged in (${said}).`,
        `Run \`${headlessOf(runtime).login}\`, or restart the daemon from a shell that has the key. Then: ${again}`,
      );
    case "rate-limit":
      return failed(
        "rate-limit",
        `${runtime} is rate limited (${said}).`,
        `Wait for the limit to pass, then: ${again}`,
      );
    case "unknown-session":
      return refused(
        "unknown-session",
        `${runtime} has no session ${session}.`,
        `Give ${name} a new one with \`wt agent start ${name} --runtime ${runtime} --replace\`. Then: ${again}`,
      );
    case "runtime-error":
      return failed("runtime-error", `${name} failed (${said}).`, `Fix that, then: ${again}`);
  }
}

export function explainDenial({ name, runtime, autonomy_policy }: Subject, denied: string[], again: string): WtError {
  return refused(
    "permission-denied",
    `${runtime} denied ${name} what it needed: ${listSome([...new Set(denied)])}.`,
    `Allow that in ${runtime}'s own settings, or give ${name} a wider --policy than ${autonomy_policy}. Then: ${again}`,
  );
}
