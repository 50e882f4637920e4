import { locate } from "../../platform/repo.ts";
import { isKnown, type ShellCommand, UNKNOWN, variableOf } from "../../platform/shell/command.ts";
import { type GitCommand, gitCommand } from "../../platform/shell/git-command.ts";
import { optionValues, splitArguments, splitPair } from "../../platform/shell/options.ts";
import { shellLine } from "../../platform/shell-quote.ts";
import { aliasWords } from "../alias-words.ts";
import { LOCAL_GIT_VERBS } from "../mentions.ts";
import type { Outcome, Surroundings } from "../surroundings.ts";
import { CHANGES } from "./changes.ts";
import type { Checkout, Site } from "./checkouts.ts";
import type { ConfigEntry } from "./config.ts";
import { judgePush } from "./push.ts";

/** What a call of git does on GitHub. Null, without waiting, for the many verbs that do nothing there. */
export function gitOutcome(command: ShellCommand, surroundings: Surroundings): Promise<Outcome> | null {
  const git = gitCommand(command);
  if (!git || !isKnown(git.verb)) return null;
  const gitDir = git.options.findLast(({ name }) => name === "--git-dir")?.value;
  const site = { cwd: git.cwd, env: gitDir ? { ...command.env, GIT_DIR: gitDir } : command.env };
  const change = CHANGES.get(git.verb);
  if (change) surroundings.checkouts.note(site, (checkout) => change(checkout, git));
  const nested = nestedScript(git);
  if (nested) return Promise.resolve(nested);
  return LOCAL_GIT_VERBS.includes(git.verb) ? null : pushOrAlias(command, git, site, surroundings);
}

async function pushOrAlias(command: ShellCommand, git: GitCommand, site: Site, around: Surroundings): Promise<Outcome> {
  const found = await around.checkouts.now(site);
  const overrides = overriddenConfig(command, git);
  const checkout: Checkout = { ...found, config: found.config.with(...overrides) };
  const { verb, args } = git;
  if (verb === "push" || verb === "send-pack") return judgePush(args, checkout, around);
  if (verb === "subtree") {
    const [action, remote = "", ref = ""] = splitArguments(args, ["-P", "--prefix", "-m", "-b", "--onto"]).operands;
    return action === "push" ? judgePush([remote, ref.includes(":") ? ref : `HEAD:${ref}`], checkout, around) : [];
  }
  const alias = checkout.config.get(`alias.${verb}`);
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
function nestedScript({ verb, args, cwd }: GitCommand): Outcome | null {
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

function overriddenConfig(command: ShellCommand, { options }: GitCommand): ConfigEntry[] {
  return options.flatMap(({ name, value: pair = "" }): ConfigEntry[] => {
    const [key, value = "true"] = splitPair(pair);
    if (name === "--config-env") return [[key, variableOf(command, value) ?? UNKNOWN]];
    return name === "-c" ? [[key, value]] : [];
  });
}

function configVariables(entries: ConfigEntry[]): Site["env"] {
  const env: Site["env"] = entries.length > 0 ? { GIT_CONFIG_COUNT: String(entries.length) } : {};
  for (const [index, [key, value]] of entries.entries()) {
    Object.assign(env, { [`GIT_CONFIG_KEY_${index}`]: key, [`GIT_CONFIG_VALUE_${index}`]: value });
  }
  return env;
}
