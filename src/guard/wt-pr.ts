import { existsSync } from "node:fs";
import { remotesIn } from "../git/remotes.ts";
import { pathFrom, type ShellCommand } from "../shell-syntax/command.ts";
import { hasOption, optionValues, splitArguments } from "../shell-syntax/options.ts";
import { gitHubRemotes } from "./git/remotes.ts";
import type { Finding } from "./rules.ts";
import type { Surroundings } from "./surroundings.ts";

/** `wt pr` pushes a task's branch and opens its pull request. A repo given by name is left to `wt` to find. */
export async function wtOutcome(command: ShellCommand, surroundings: Surroundings): Promise<Finding[]> {
  const [, verb, ...args] = command.words;
  if (verb !== "pr") return [];
  const split = splitArguments(args, ["-r", "--repo"]);
  if (hasOption(split, "-h", "--help")) return [];
  const cwd = pathFrom(command.cwd, optionValues(split, "-r", "--repo").at(-1) ?? ".");
  if (cwd === null) return [{ rule: "unknown_target", does: "opens a pull request in a repository that is not known" }];
  if (!existsSync(cwd)) return [];
  const { config } = await surroundings.checkouts.now({ cwd, env: command.env });
  const [remotes, { push, main }] = [await gitHubRemotes(config), remotesIn(config.entries())];
  const remote = remotes.find(({ name }) => name === push) ?? remotes.find(({ name }) => name === main) ?? remotes[0];
  if (!remote) return [];
  const opens: Finding = { rule: "create_pull_request", does: "opens a pull request" };
  return [...(await surroundings.checkOwn(remote.repository)), opens];
}
