import { isKnown } from "../../shell-syntax/command.ts";
import type { Finding } from "../rules.ts";
import type { PushPlan, RefUpdate } from "./push-plan.ts";

type PushFacts = {
  /** The branch checked out where the push runs. */
  head: string | null;
  /** Names, or patterns in which `*` stands for any text. */
  protectedBranches: string[];
};

export const UNKNOWN_PUSH: Finding = {
  rule: "unknown_target",
  does: "pushes to a remote or branch that is known only when it runs",
  instead: "Run the push as a command of its own, inside the repository, with no variable: git push -u origin HEAD",
};

/** What a push does to a GitHub repository, the gravest first. */
export function pushFindings(plan: PushPlan, facts: PushFacts): Finding[] {
  const { remote, updates, followsTags, otherOptions } = plan;
  const findings = updates.flatMap((update) => updateFindings(update, plan, facts));
  if (followsTags) {
    const instead = `Push without them: git push --no-follow-tags -u ${isRemoteName(remote) ? remote : "origin"} HEAD`;
    findings.push({ rule: "push_tags", does: "also pushes tags, by --follow-tags or push.followTags", instead });
  }
  if (updates.filter(({ ref }) => !ref.startsWith("refs/tags/")).length > 1) {
    findings.push({ rule: "push_other", does: "pushes more than one branch" });
  }
  if (otherOptions.length > 0) findings.push({ rule: "push_other", does: `pushes with ${otherOptions.join(" ")}` });
  return findings;
}

function updateFindings({ ref, source, forced }: RefUpdate, { leased }: PushPlan, facts: PushFacts): Finding[] {
  if (!isKnown(ref)) return [UNKNOWN_PUSH];
  const name = ref.replace(/^refs\/(heads|tags)\//, "");
  const findings = [targetFinding(ref, name, facts)];
  if (source === "deletion") findings.push({ rule: "delete_branch", does: `deletes ${name} on GitHub` });
  else if (source !== "branch" && ref.startsWith("refs/heads/")) {
    findings.push({ rule: "push_other", does: "pushes a commit that is neither HEAD nor a branch" });
  }
  if (forced || leased) {
    const isOwnLease = !forced && ref === `refs/heads/${facts.head}`;
    findings.push({ rule: isOwnLease ? "force_with_lease" : "force_push", does: `force-pushes ${name}` });
  }
  return findings;
}

function targetFinding(ref: string, name: string, { protectedBranches }: PushFacts): Finding {
  if (ref.startsWith("refs/tags/")) {
    return { rule: "push_tags", does: name.includes("*") ? "pushes tags" : `changes the tag ${name}` };
  }
  if (ref.includes("*")) return { rule: "push_protected", does: "pushes many branches, protected ones among them" };
  if (!ref.startsWith("refs/heads/")) return { rule: "push_other", does: `pushes to ${ref}, which is not a branch` };
  if (protectedBranches.some((pattern) => matches(pattern, name))) {
    return { rule: "push_protected", does: `pushes to ${name}, a protected branch` };
  }
  return { rule: "push_branch", does: `pushes the branch ${name}` };
}

/** Letter case is ignored, as a Mac's file system ignores it in the name of a local branch. */
function matches(pattern: string, branch: string): boolean {
  const pieces = pattern.replace(/^refs\/heads\//, "").split(/\*+/);
  return new RegExp(`^${pieces.map((piece) => RegExp.escape(piece)).join(".*")}$`, "i").test(branch);
}

/** An address may hold a token, which must not be repeated. */
function isRemoteName(remote: string): boolean {
  return /^[\w.-]+$/.test(remote);
}
