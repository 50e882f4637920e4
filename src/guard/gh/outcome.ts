import { isKnown, type ShellCommand, UNKNOWN } from "../../shell-syntax/command.ts";
import { hasOption, optionValues, type SplitArguments, splitArguments } from "../../shell-syntax/options.ts";
import { askIsOwn } from "../ask-github.ts";
import type { Finding } from "../rules.ts";
import type { Doing, Surroundings } from "../surroundings.ts";
import { expandAlias, noteAlias } from "./aliases.ts";
import { judgeApi } from "./api.ts";
import { authorFindings, otherWrite, unknownTarget } from "./effects.ts";
import { checkSentFile } from "./sent-files.ts";
import { classify, isGoverned } from "./subcommands.ts";
import { checkTarget, GITHUB, hostOf, targetRepository } from "./target.ts";

const REPO_OPTIONS = ["-R", "--repo"];
/** Commands of gh that no rule covers. No alias can take the name of one. */
const UNGOVERNED = ["alias", "auth", "browse", "config", "help", "search", "status"];

export async function ghOutcome(command: ShellCommand, surroundings: Surroundings): Promise<Doing> {
  const { group, verb, args } = splitCall(command.words.slice(1));
  if (group === "api") return judgeApi(command, surroundings);
  noteChanges(`${group} ${verb}`, args, command, surroundings);
  const known = classify(group, verb, args);
  if (known) return known.effect ? judgeEffect(known.effect, known.split, command, surroundings) : [];
  if (group === "" || UNGOVERNED.includes(group)) return [];
  const script = expandAlias(command, surroundings);
  if (script !== null) return { script, cwd: command.cwd };
  if (!isGoverned(group) || verb === "" || verb === "help") return [];
  return [isKnown(verb) ? otherWrite(`gh ${group} ${verb}`) : unknownTarget("subcommand", `gh ${group} view`)];
}

/** gh takes options before its two subcommand words too. There, each but help takes the next word as its value. */
function splitCall(words: string[]): { group: string; verb: string; args: string[] } {
  const names: string[] = [];
  const args: string[] = [];
  let isValue = false;
  for (const word of words) {
    const isName = names.length < 2 && !isValue && !word.startsWith("-");
    (isName ? names : args).push(word);
    isValue = !isValue && /^(-[^-h]|--(?!help$)[^=]+)$/.test(word);
  }
  const [group = "", verb = ""] = names;
  return /^ext(ensions?)?$/.test(group) && verb === "exec" ? splitCall(args) : { group, verb, args };
}

function noteChanges(subcommand: string, args: string[], command: ShellCommand, surroundings: Surroundings): void {
  if (subcommand === "alias set") noteAlias(args, command, surroundings);
  else if (/^(pr (checkout|co)|co .*)$/.test(subcommand)) {
    surroundings.checkouts.note(command, (checkout) => {
      checkout.head = UNKNOWN;
    });
  } else if (subcommand === "repo set-default") {
    const [repository] = splitArguments(args, []).operands;
    surroundings.checkouts.note(command, (checkout) => {
      if (repository) checkout.config = checkout.config.with(["remote.origin.gh-resolved", repository]);
    });
  }
}

async function judgeEffect(
  effect: Finding,
  split: SplitArguments,
  command: ShellCommand,
  surroundings: Surroundings,
): Promise<Finding[]> {
  if (effect.rule === "read") return hostOf(command) === GITHUB ? [effect] : [];
  if (!surroundings.needsTarget(effect)) return [effect];
  const files = optionValues(split, "-F", "--body-file").flatMap((file) => checkSentFile(file, command, surroundings));
  const findings = [effect, ...files];
  if (hasOption(split, "-T", "--template", "--recover")) {
    findings.push({ rule: "body_file", does: "takes its text from a template or a recovery file" });
  }
  // A pull request or an issue may be named by its URL, which beats --repo.
  for (const selector of split.operands.length > 0 ? split.operands : [""]) {
    if (selector.startsWith(UNKNOWN)) return [...findings, unknownTarget("number or URL", "gh pr comment 12")];
    const named = /^https?:/i.test(selector) ? selector : optionValues(split, ...REPO_OPTIONS).at(-1);
    const repository = await targetRepository(command, named, surroundings);
    const elsewhere = await checkTarget(repository, surroundings);
    findings.push(...elsewhere);
    if (effect.rule === "edit_own" && elsewhere.length === 0) {
      const number = /(?:^#?|\/)(\d+)\/?$/.exec(selector)?.[1];
      findings.push(...authorFindings(number ? await askIsOwn(`repos/${repository}/issues/${number}`) : null));
    }
  }
  return findings;
}
