// `wt sync` with --all, --stack or --fix.

import { restackByHand } from "../daemon/restack.ts";
import type { Repo } from "../git/repo.ts";
import type { Restacked } from "../landing/stacks/restack.ts";
import { EXIT, failed, usage } from "../platform/errors.ts";
import { abortOnSignals } from "../platform/signals.ts";
import { printable } from "../platform/text.ts";
import { repoName } from "../tasks/repos.ts";
import { coveredBy } from "../tasks/set.ts";
import { managedTasks, stackOf, stacksAround } from "../tasks/stacks/members.ts";
import { describeSync } from "../tasks/sync.ts";
import type { Task } from "../tasks/task.ts";
import { log, paint, print, printJson } from "./kit/output.ts";
import { remark, targetName, targetRepo, targetTask } from "./kit/target.ts";

type Flags = { name?: string; repo?: string } & Record<
  "all" | "stack" | "fix" | "merge" | "no-fetch" | "only" | "json",
  boolean
>;

export async function syncSeveral(args: Flags): Promise<number> {
  if (args.all && (args.stack || args.name !== undefined))
    throw usage("conflict", "--all syncs every task, so it takes no name and no --stack.", "Pass one of them.");
  const batches = await chosen(args);
  const signal = abortOnSignals(
    failed("interrupted", "Interrupted; the remaining tasks were not synced.", "Run the command again."),
  );
  const onProgress = (step: string): void => log.info(step);
  const method = args.merge ? "merge" : "rebase";
  const request = { method, fetch: !args["no-fetch"], fix: args.fix, signal, onProgress } as const;
  const results: (Restacked & { repo: string })[] = [];
  for (const { repo, tasks } of batches) {
    const label = batches.length > 1 ? `${printable(repoName(repo))}: ` : "";
    for await (const result of restackByHand(repo, tasks, request)) {
      results.push({ ...result, repo: repo.root });
      if (!args.json) print(label + renderRestacked(result));
      remark(result.remarks.map((text) => label + text));
    }
  }
  if (args.json) printJson(results);
  else if (results.length === 0) print("There is no task to sync.");
  if (results.some(({ outcome }) => outcome === "failed")) return EXIT.failed;
  return results.some(({ reason }) => reason !== null) ? EXIT.refused : 0;
}

/** The members of a set bring their own repos. */
async function chosen(args: Flags): Promise<{ repo: Repo; tasks: Task[] }[]> {
  if (args.all) {
    const repo = await targetRepo(args);
    return [{ repo, tasks: await managedTasks(repo) }];
  }
  if (!args.stack)
    return (await coveredBy(await targetTask(args), args.only)).map((task) => ({ repo: task.repo, tasks: [task] }));
  const places = await stacksAround(await targetName(args), args.only);
  return Promise.all(places.map(async ({ repo, name }) => ({ repo, tasks: await stackOf(repo, name, "tree") })));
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
