// What each of gh's governed subcommands does, from its words alone.
import { hasOption, type SplitArguments, splitArguments } from "../../shell-syntax/options.ts";
import type { Finding } from "../rules.ts";
import { EFFECTS, otherWrite } from "./effects.ts";

/** Null is a subcommand that writes nothing to GitHub and that no rule covers. */
type Effect = Finding | null | ((split: SplitArguments) => Finding | null);

const each = (verbs: string, effect: Effect): [string, Effect][] => verbs.split(" ").map((verb) => [verb, effect]);

/** A group whose writes no rule of their own covers, under each of its names. */
function unapproved(names: string, harmless: string, writes: string): [string, Map<string, Effect>][] {
  return names.split(" ").map((name) => {
    const denied = writes.split(" ").map((verb): [string, Effect] => [verb, otherWrite(`gh ${name} ${verb}`)]);
    return [name, new Map([...each(harmless, null), ...denied])];
  });
}

const SUBCOMMANDS = new Map([
  [
    "pr",
    new Map([
      ...each("view diff checks list ls status", read),
      ...each("checkout co", null),
      ...each("create new", (split) => (hasOption(split, "--dry-run") ? null : EFFECTS.createPullRequest)),
      ...each("comment", comment),
      ...each("review", review),
      ...each("merge", EFFECTS.merge),
      ...each("edit close reopen ready lock unlock update-branch revert", EFFECTS.changePullRequest),
    ]),
  ],
  [
    "issue",
    new Map([
      ...each("view list ls status", read),
      ...each("create new", EFFECTS.createIssue),
      ...each("comment", comment),
      ...each("edit", EFFECTS.editOwn),
      ...each("close reopen delete transfer", EFFECTS.closeIssue),
      ...each("develop", (split) => (hasOption(split, "-l", "--list") ? null : otherWrite("gh issue develop"))),
      ...each("lock unlock pin unpin", otherWrite("locking or pinning an issue")),
    ]),
  ],
  [
    "repo",
    new Map([
      ...each("view list ls clone set-default gitignore license", null),
      ...each("create new delete fork edit rename archive unarchive", EFFECTS.repository),
      ...each("deploy-key autolink", ({ operands }) =>
        /^(add|create|new|delete)$/.test(operands[0] ?? "") ? EFFECTS.repository : null,
      ),
      // With no repository named, it updates the local clone.
      ...each("sync", ({ operands }) => (operands.length > 0 ? otherWrite("gh repo sync") : null)),
    ]),
  ],
  [
    "release",
    new Map([
      ...each("view list ls download verify verify-asset", null),
      ...each("create new edit delete delete-asset upload", EFFECTS.release),
    ]),
  ],
  ["secret", new Map([...each("list ls", null), ...each("set delete remove", EFFECTS.secret)])],
  ["variable", new Map([...each("list ls get", null), ...each("set delete remove", EFFECTS.repository)])],
  [
    "stack",
    new Map([
      ...each("init add view checkout modify rebase switch up down top bottom trunk alias feedback", null),
      ...each("merge", EFFECTS.merge),
      ...each("push submit sync", { rule: "push_other", does: "pushes every branch of a stack, by force if need be" }),
      ...each("link", EFFECTS.changePullRequest),
      ...each("unstack delete", (split) => (hasOption(split, "--local") ? null : EFFECTS.changePullRequest)),
    ]),
  ],
  ...["skill", "skills"].map((name): [string, Map<string, Effect>] => [
    name,
    new Map([
      ...each("install add list ls preview show search update", null),
      ...each("publish", (split) => (hasOption(split, "--dry-run") ? null : EFFECTS.release)),
    ]),
  ]),
  ...unapproved("workflow", "list ls view", "run enable disable"),
  ...unapproved("run", "list ls view watch download", "cancel rerun delete"),
  ...unapproved("cache", "list ls", "delete"),
  ...unapproved("ssh-key gpg-key", "list ls", "add delete"),
  ...unapproved("label", "list ls", "create edit delete clone"),
  ...unapproved("gist", "list ls view clone", "create new edit rename delete"),
  ...unapproved("discussion", "list ls view", "create edit comment"),
  ...unapproved("agent-task agent-tasks agent agents", "list view", "create"),
  ...unapproved("codespace cs", "list ls view logs ssh code jupyter cp ports", "create edit rebuild stop delete"),
  ...unapproved(
    "project",
    "list ls view field-list item-list",
    "create copy edit close delete link unlink mark-template field-create field-delete item-add item-create item-edit item-archive item-delete",
  ),
]);

const VALUED = [
  "-R --repo -b --body -F --body-file -t --title -T --template -B --base -H --head --recover --subject --notes",
  "--assignee --label --milestone --project --reviewer --branch --source --search -S --jq -q --json",
  "--add-assignee --add-label --add-project --remove-assignee --remove-label --remove-project",
].flatMap((line) => line.split(" "));

/** Letters that take a value in one subcommand and none in another. */
const VALUED_BY_VERB = new Map([
  ["create", ["-a", "-l", "-m", "-p", "-r"]],
  ["new", ["-a", "-l", "-m", "-p", "-r"]],
  ["edit", ["-m"]],
  ["sync", ["-s"]],
]);

export function isGoverned(group: string): boolean {
  return SUBCOMMANDS.has(group);
}

/** Undefined for a verb that gh is not known to have, which may be an alias. */
export function classify(
  group: string,
  verb: string,
  args: string[],
): { effect: Finding | null; split: SplitArguments } | undefined {
  const effect = SUBCOMMANDS.get(group)?.get(verb);
  if (effect === undefined) return undefined;
  const split = splitArguments(args, [...VALUED, ...(VALUED_BY_VERB.get(verb) ?? [])]);
  // In `gh repo create` and `gh repo edit`, -h is the home page.
  const wantsHelp = hasOption(split, "--help") || (group !== "repo" && hasOption(split, "-h"));
  if (wantsHelp) return { effect: null, split };
  return { effect: typeof effect === "function" ? effect(split) : effect, split };
}

function read(split: SplitArguments): Finding | null {
  return hasOption(split, "-w", "--web") ? null : EFFECTS.read;
}

function comment(split: SplitArguments): Finding {
  return hasOption(split, "--delete-last") ? otherWrite("deleting a comment") : EFFECTS.comment;
}

function review(split: SplitArguments): Finding {
  if (hasOption(split, "-a", "--approve")) return EFFECTS.approve;
  if (hasOption(split, "-c", "--comment", "-r", "--request-changes")) return EFFECTS.comment;
  return { ...EFFECTS.approve, does: "does not say what kind of review it gives, and may approve" };
}
