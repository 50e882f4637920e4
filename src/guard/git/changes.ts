// What an earlier git command of the line does to a later push: `git switch main && git push` pushes main.
import { existsSync } from "node:fs";
import { isKnown, pathFrom, UNKNOWN } from "../../shell-syntax/command.ts";
import type { GitCommand } from "../../shell-syntax/git-command.ts";
import { hasOption, optionValues, splitArguments } from "../../shell-syntax/options.ts";
import type { PushSource } from "./checkouts.ts";

export const CHANGES = new Map<string, (checkout: PushSource, command: GitCommand) => void>([
  ["branch", changeBranch],
  ["checkout", switchBranch],
  ["config", changeConfig],
  ["rebase", rebase],
  ["remote", changeRemote],
  ["switch", switchBranch],
  ["tag", addTag],
]);

const CREATE_OPTIONS = ["-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan"];

function switchBranch(checkout: PushSource, { verb, args, cwd }: GitCommand): void {
  const split = splitArguments(args, CREATE_OPTIONS);
  const [target] = split.operands;
  const tracked = hasOption(split, "-t", "--track") ? target?.replace(/^[^/]+\//, "") : undefined;
  const created = optionValues(split, ...CREATE_OPTIONS).at(-1) ?? tracked;
  if (created !== undefined) {
    // Git refuses to create a branch that exists, and stays where it is.
    if (checkout.refs.has(`refs/heads/${created}`) && !hasOption(split, "-B", "-C", "--force-create")) return;
    addBranch(checkout, created, hasOption(split, "--no-track") ? undefined : target);
    checkout.head = created;
  } else if (hasOption(split, "-d", "--detach")) checkout.head = null;
  else if (target !== undefined && split.operands.length === 1 && !args.slice(0, -1).includes("--")) {
    const isPath = verb === "checkout" && existsSync(pathFrom(cwd, target) ?? "");
    const remote = [...checkout.refs.keys()].find((ref) => ref.replace(/^refs\/remotes\/[^/]+\//, "") === target);
    if (remote && !checkout.refs.has(`refs/heads/${target}`)) addBranch(checkout, target, remote);
    if (checkout.refs.has(`refs/heads/${target}`)) checkout.head = target;
    else if (!isPath) checkout.head = UNKNOWN;
  }
}

function changeBranch(checkout: PushSource, { args }: GitCommand): void {
  const split = splitArguments(args, ["-u", "--set-upstream-to"]);
  const [first, second] = split.operands;
  const [upstream] = optionValues(split, "-u", "--set-upstream-to");
  if (upstream !== undefined) track(checkout, first ?? checkout.head ?? "", upstream);
  else if (first === undefined) return;
  else if (hasOption(split, "-m", "-M", "--move")) {
    addBranch(checkout, second ?? first, undefined);
    if (second === undefined || first === checkout.head) checkout.head = second ?? first;
  } else if (hasOption(split, "-d", "-D", "--delete")) {
    for (const name of split.operands) checkout.refs.delete(`refs/heads/${name}`);
  } else if (!hasOption(split, "-l", "--list")) addBranch(checkout, first, second);
}

/** `git rebase <base> <branch>` switches to the branch first. */
function rebase(checkout: PushSource, { args }: GitCommand): void {
  const [, branch] = splitArguments(args, ["--onto", "-x", "--exec", "-s", "--strategy", "-X"]).operands;
  if (branch !== undefined) checkout.head = checkout.refs.has(`refs/heads/${branch}`) ? branch : UNKNOWN;
}

function addTag(checkout: PushSource, { args }: GitCommand): void {
  const split = splitArguments(args, ["-m", "--message", "-F", "--file", "-u", "--local-user"]);
  const [name] = split.operands;
  if (name && !hasOption(split, "-d", "--delete", "-l", "--list")) checkout.refs.set(`refs/tags/${name}`, "");
}

function changeRemote(checkout: PushSource, { args }: GitCommand): void {
  const split = splitArguments(args, ["-t", "-m"]);
  const [action, name, value = UNKNOWN] = split.operands;
  const { config } = checkout;
  if (action === "add" || action === "set-url") {
    const key = `remote.${name}.${hasOption(split, "--push") ? "pushurl" : "url"}`;
    checkout.config = (hasOption(split, "--add") ? config : config.without(key)).with([key, value]);
  } else if (action === "rename") {
    checkout.config = config.with([`remote.${value}.url`, config.get(`remote.${name}.url`) ?? UNKNOWN]);
  }
}

function changeConfig(checkout: PushSource, { args }: GitCommand): void {
  const split = splitArguments(args, ["-f", "--file", "--type"]);
  const [action] = split.operands;
  const [key = "", value] = split.operands.slice(action === "set" || action === "unset" ? 1 : 0);
  if (action === "unset" || hasOption(split, "--unset", "--unset-all")) checkout.config = checkout.config.without(key);
  else if (value !== undefined && !split.options.some(({ name }) => name.startsWith("--get"))) {
    const kept = hasOption(split, "--add", "--append") ? checkout.config : checkout.config.without(key);
    checkout.config = kept.with([key, value]);
  }
}

/** A branch made from a remote's branch gets it as its upstream. */
function addBranch(checkout: PushSource, name: string, start: string | undefined): void {
  checkout.refs.set(`refs/heads/${name}`, "");
  if (start !== undefined) track(checkout, name, start);
}

function track(checkout: PushSource, branch: string, upstream: string): void {
  const [, remote = "", name] = /^(?:refs\/remotes\/)?([^/]+)\/(.+)$/.exec(upstream) ?? [];
  if (!isKnown(upstream)) checkout.config = checkout.config.with([`branch.${branch}.merge`, UNKNOWN]);
  else if (checkout.config.get(`remote.${remote}.url`)) {
    checkout.config = checkout.config.with(
      [`branch.${branch}.remote`, remote],
      [`branch.${branch}.merge`, `refs/heads/${name}`],
    );
  }
}
