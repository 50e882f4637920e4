// `wt move` and `wt -H <host> move`, and telling a host what has landed here.

import { locate, type Repo } from "../../git/repo.ts";
import { storedTask } from "../../model/tasks.ts";
import { usage, WtError } from "../../platform/errors.ts";
import { withTilde } from "../../platform/paths.ts";
import { listSome, printable } from "../../platform/text.ts";
import { hostAliases } from "../../remote/hosts.ts";
import { tellBases } from "../../remote/move/bases.ts";
import type { MoveSide } from "../../remote/move/calls.ts";
import { connect } from "../../remote/move/connection.ts";
import { thisSide } from "../../remote/move/here.ts";
import { type Moved, moveTasks } from "../../remote/move/move.ts";
import { checkedHost } from "../../remote/ssh.ts";
import { repoName } from "../../tasks/repos.ts";
import { findTask } from "../../tasks/task.ts";
import type { Parsed } from "../kit/arguments.ts";
import type { moveArguments } from "../kit/move-flags.ts";
import { answer, log } from "../kit/output.ts";
import { progressLine } from "../kit/progress.ts";
import { confirm, isInteractive } from "../kit/prompt.ts";
import { remark } from "../kit/target.ts";
import { adviceVia } from "./advice.ts";
import { passingStreams, repoToRunIn } from "./forward.ts";

const LOCAL = "local";

/** `source` is null for this machine. */
export async function runMove(source: string | null, args: Parsed<typeof moveArguments>): Promise<void> {
  const words = args["tasks-and-host"];
  const [names, last = ""] = [words.slice(0, -1), words.at(-1)];
  const target = last === LOCAL ? null : checkedHost(last);
  const repo = args.repo ?? (source === null ? null : repoToRunIn([]));
  requireSense(source, target, names, repo);
  // Unless another is named, a host does not choose which repository here gets the task.
  const around = target === null && args.repo === undefined ? locate(process.cwd())?.repo.root : undefined;
  const never = new AbortController().signal;
  await using from = source === null ? thisSide(never) : connectTo(source);
  await using to = target === null ? thisSide(never) : connectTo(target);
  const request = {
    ...{
      repo,
      names,
      into: args.into ?? around ?? null,
      now: args.now,
      withIgnored: args["with-ignored"],
      noRow: args["no-row"],
    },
    mayClone: async (ours: Repo, host: string): Promise<boolean> =>
      args.clone || (isInteractive() && confirm(`${host} has no ${repoName(ours)}. Make a clone there from ours?`, "")),
    onNews: (text: string): void => log.info(text),
    onProgress: progressLine,
  };
  const late = await moveTasks(from, to, request, (moved, remarks) => {
    remark([
      ...remarks.map((text) => (target === null ? text : adviceVia(target, text))),
      ...moved.flatMap(holdRemark),
    ]);
    for (const { name, left_behind: files } of moved.filter((task) => task.left_behind.length > 0))
      log.info(`Ignored files of ${name} stayed behind: ${listSome(files, 20)}. --with-ignored takes them along.`);
    answer(args.json, moved, () => printable(moved.map(render).join("\n")));
    const started = moved.find(({ agent_started }) => agent_started);
    if (started && !args.json)
      log.info(`Go to it with: wt ${target === null ? "" : `-H ${target} `}attach ${started.name}`);
  });
  remark(late);
}

/** A host of the first release cannot be told, and judges its tasks as it always has. */
export async function tellLanded(host: string, spec: string | undefined): Promise<void> {
  const repo = locate(process.cwd())?.repo;
  if (!repo) return;
  try {
    await using side = connectTo(host);
    await tellBases(repo, side, spec ?? repoName(repo));
  } catch (error) {
    if (!(error instanceof WtError)) throw error;
    // The command that follows meets the last three too, and says so itself.
    if (!["host-outdated", "no-repo", "unreachable", "not-installed"].includes(error.details.code))
      log.warn(`${host} was not told what has landed here: ${error.message}`);
  }
}

function connectTo(host: string): MoveSide {
  return connect(host, { ...passingStreams(), reword: (text) => adviceVia(host, text) });
}

function requireSense(source: string | null, target: string | null, names: string[], repo: string | null): void {
  const example = source === null ? "wt move <task> <host>" : `wt -H ${source} move <task> ${LOCAL}`;
  if (source === null && target === null)
    throw usage(
      "same-machine",
      "The task is on this machine already.",
      `Bring one home with: wt -H <host> move <task> ${LOCAL}`,
    );
  const here = source === null ? locate(process.cwd())?.repo : null;
  const isTask = target !== null && here && findTask(here, target) && !hostAliases().includes(target);
  if (isTask || (source !== null && names.length === 0))
    throw usage("missing-argument", "wt move needs the tasks, and last where they go.", `Use: ${example}`);
  if (source !== null && repo === null)
    throw usage(
      "no-repo",
      `You are in no repository, so name one of ${source}'s.`,
      `Pass --repo with one from: wt -H ${source} repos`,
    );
}

function holdRemark({ id, name, host, from }: Moved): string[] {
  const held = host === null ? storedTask(id)?.unaccepted : null;
  if (!held) return [];
  const asks = held.asks.map((line) => `\n  | ${line.replaceAll("\n", "\n  | ")}`).join("");
  return [`"${name}" cannot land until you accept what ${from} asks for:${asks}\nAccept it with: wt trust ${name}`];
}

function render({ name, host, path }: Moved): string {
  return `Moved ${name} to ${host === null ? withTilde(path) : `${host}:${path}`}`;
}
