import { locate } from "../../git/repo.ts";
import { shellLine } from "../../platform/shell-quote.ts";
import { isKnown, type ShellCommand, UNKNOWN, variableOf } from "../../shell-syntax/command.ts";
import { type GitCommand, gitCommand } from "../../shell-syntax/git-command.ts";
import { optionValues, splitArguments, splitPair } from "../../shell-syntax/options.ts";
import { aliasWords } from "../alias-words.ts";
import { LOCAL_GIT_VERBS } from "../mentions.ts";
import type { Doing, Surroundings } from "../surroundings.ts";
import { CHANGES } from "./changes.ts";
import type { CommandSite } from "./checkouts.ts";
import type { ConfigEntry } from "./config.ts";
import { judgePush } from "./push.ts";

/** What a call of git does on GitHub. Null, without waiting, for the many verbs that do nothing there. */
export function gitOutcome(command: ShellCommand, surroundings: Surroundings): Promise<Doing> | null {
  const git = gitCommand(command);
  if (!git || !isKnown(git.verb)) return null;
  const gitDir = git.options.findLast(({ name }) => name === "--git-dir")?.value;
  const site = { ...command, cwd: git.cwd, env: gitDir ? { ...command.env, GIT_DIR: gitDir } : command.env };
  const change = CHANGES.get(git.verb);
  if (change) surroundings.checkouts.note(site, (checkout) => change(checkout, git));
  const nested = nestedScript(git);
  if (nested) return Promise.resolve(nested);
  if (LOCAL_GIT_VERBS.includes(git.verb)) return null;
  const pushed = pushArguments(git);
  return pushed ? judgeEachWay(pushed, git, site, surroundings) : expandAlias(command, git, site, surroundings);
}

/** The arguments of the `git push` that a command is, or amounts to. */
function pushArguments({ verb, args }: GitCommand): string[] | null {
  if (verb === "push" || verb === "send-pack") return args;
  if (verb !== "subtree") return null;
  const [action, remote = "", ref = ""] = splitArguments(args, ["-P", "--prefix", "-m", "-b", "--onto"]).operands;
  return action === "push" ? [remote, ref.includes(":") ? ref : `HEAD:${ref}`] : null;
}

/** Judges a push both with and without the earlier commands that may not run. */
async function judgeEachWay(args: string[], git: GitCommand, site: CommandSite, around: Surroundings): Promise<Doing> {
  const overrides = overriddenConfig(site, git);
  const possible = await Promise.all([around.checkouts.now(site), around.checkouts.otherwise(site)]);
  const findings = possible
    .filter((checkout) => checkout !== null)
    .map((checkout) => judgePush(args, { ...checkout, config: checkout.config.with(...overrides) }, around));
  return (await Promise.all(findings)).flat();
}

async function expandAlias(
  command: ShellCommand,
  git: GitCommand,
  site: CommandSite,
  around: Surroundings,
): Promise<Doing> {
  const { verb, args } = git;
  const overrides = overriddenConfig(site, git);
  const alias = (await around.checkouts.now(site)).config.with(...overrides).get(`alias.${verb}`);
  if (alias === undefined) return [];
  if (!alias.startsWith("!")) {
    const beforeVerb = command.words.slice(0, -args.length - 1);
    return { script: shellLine([...beforeVerb, ...aliasWords(alias), ...args]), cwd: command.cwd };
  }
  // Git runs a shell alias at the top of the checkout, and hands its -c settings down in the environment.
  const script = shellLine(["sh", "-c", args.length > 0 ? `${alias.slice(1)} "$@"` : alias.slice(1), verb, ...args]);
  const cwd = git.cwd && (locate(git.cwd)?.worktree ?? git.cwd);
  return { script, cwd, env: { ...site.env, ...configVariables(overrides) } };
}

/** The scripts that `git rebase --exec`, `git submodule foreach` and `git bisect run` start. */
function nestedScript({ verb, args, cwd }: GitCommand): Doing | null {
  const inShell = (script: string): string => shellLine(["sh", "-c", script]);
  if (verb === "rebase") {
    const scripts = optionValues(splitArguments(args, ["-x", "--exec"]), "-x", "--exec");
    return scripts.length > 0 ? { script: inShell(scripts.join("\n")), cwd } : null;
  }
  if (verb === "bisect" && args[0] === "run") return { script: inShell(shellLine(args.slice(1))), cwd };
  if (verb !== "submodule" || !args.includes("foreach")) return null;
  const { operands } = splitArguments(args.slice(args.indexOf("foreach") + 1), [], "leading");
  return { script: inShell(operands.join(" ")), cwd: null };
}

function overriddenConfig(site: CommandSite, { options }: GitCommand): ConfigEntry[] {
  return options.flatMap(({ name, value: pair = "" }): ConfigEntry[] => {
    const [key, value = "true"] = splitPair(pair);
    if (name === "--config-env") return [[key, variableOf(site, value) ?? UNKNOWN]];
    return name === "-c" ? [[key, value]] : [];
  });
}

function configVariables(entries: ConfigEntry[]): CommandSite["env"] {
  const env: CommandSite["env"] = entries.length > 0 ? { GIT_CONFIG_COUNT: String(entries.length) } : {};
  for (const [index, [key, value]] of entries.entries()) {
    Object.assign(env, { [`GIT_CONFIG_KEY_${index}`]: key, [`GIT_CONFIG_VALUE_${index}`]: value });
  }
  return env;
}
