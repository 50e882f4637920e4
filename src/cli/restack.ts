// `wt sync` with --all, --stack or --fix.

import { restackByHand } from "../daemon/restack.ts";
import type { Repo } from "../git/repo.ts";
import type { Restacked } from "../landing/stacks/restack.ts";
import { EXIT, failed, usage } from "../platform/errors.ts";
import { abortOnSignals } from "../platform/signals.ts";
import { printable } from "../platform/text.ts";
import { managedTasks, stackOf } from "../tasks/stacks/members.ts";
import { describeSync } from "../tasks/sync.ts";
import type { Task } from "../tasks/task.ts";
import { log, paint, print, printJson } from "./kit/output.ts";
import { remark, targetName, targetRepo, targetTask } from "./kit/target.ts";

type Flags = { name?: string; repo?: string } & Record<
  "all" | "stack" | "fix" | "merge" | "no-fetch" | "json",
  boolean
>;

export async function syncSeveral(args: Flags): Promise<number> {
  if (args.all && (args.stack || args.name !== undefined))
    throw usage("conflict", "--all syncs every task, so it takes no name and no --stack.", "Pass one of them.");
  const { repo, tasks } = await chosen(args);
  const signal = abortOnSignals(
    failed("interrupted", "Interrupted; the remaining tasks were not synced.", "Run the command again."),
  );
  const onProgress = (step: string): void => log.info(step);
  const method = args.merge ? "merge" : "rebase";
  const queue = restackByHand(repo, tasks, { method, fetch: !args["no-fetch"], fix: args.fix, signal, onProgress });
  const results: Restacked[] = [];
  for await (const result of queue) {
    results.push(result);
    if (!args.json) print(renderRestacked(result));
    remark(result.remarks);
  }
  if (args.json) printJson(results);
  else if (results.length === 0) print("There is no task to sync.");
  if (results.some(({ outcome }) => outcome === "failed")) return EXIT.failed;
  return results.some(({ reason }) => reason !== null) ? EXIT.refused : 0;
}

async function chosen(args: Flags): Promise<{ repo: Repo; tasks: Task[] }> {
  if (args.all) {
    const repo = await targetRepo(args);
    return { repo, tasks: await managedTasks(repo) };
  }
  if (args.stack) {
    const { repo, name } = await targetName(args);
    return { repo, tasks: await stackOf(repo, name, "tree") };
  }
  const task = await targetTask(args);
  return { repo: task.repo, tasks: [task] };
}

function renderRestacked(result: Restacked): string {
  const why = result.reason?.replace(/^"[^"]+" /, "It ");
  const [name, base, reason] = [result.name, result.base, why].map((text) => printable(text ?? ""));
  switch (result.outcome) {
    case "synced":
    case "level":
      return printable(describeSync(result));
    case "landed":
      return `${name} has landed on ${base}`;
    case "failed":
      return `${paint("red", "Could not sync")} ${name}: ${reason}`;
    default:
      return `${paint(result.outcome === "conflict" ? "red" : "yellow", "Skipped")} ${name}: ${reason}`;
  }
}
