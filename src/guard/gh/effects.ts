// The effects that gh's subcommands, its REST calls and its GraphQL mutations have in common.
import type { Finding } from "../rules.ts";

export const EFFECTS = {
  read: { rule: "read", does: "reads from GitHub" },
  createPullRequest: { rule: "create_pull_request", does: "opens a pull request" },
  createIssue: { rule: "create_issue", does: "opens an issue" },
  comment: { rule: "comment", does: "adds a comment or a review" },
  resolveThread: { rule: "comment", does: "resolves or reopens a review thread" },
  editOwn: { rule: "edit_own", does: "edits what the gh login wrote" },
  closeIssue: { rule: "close_issue", does: "closes, reopens, deletes or transfers an issue" },
  merge: { rule: "merge", does: "merges a pull request or a branch" },
  approve: { rule: "approve", does: "approves a pull request" },
  changePullRequest: { rule: "change_pull_request", does: "edits a pull request or changes its state" },
  repository: { rule: "repository", does: "creates, deletes, forks or reconfigures a repository" },
  release: { rule: "release", does: "changes a release" },
  secret: { rule: "secret", does: "changes a secret" },
} as const satisfies Record<string, Finding>;

export function otherWrite(what: string): Finding {
  return { rule: "other_write", does: `makes a write that is not approved (${what})` };
}

export function unknownTarget(what: string, example: string): Finding {
  return {
    rule: "unknown_target",
    does: `may write to GitHub, and its ${what} is known only when it runs`,
    instead: `Write it out in the command, as in: ${example}`,
  };
}

/** `isOwn` is null when GitHub did not say. */
export function authorFindings(isOwn: boolean | null): Finding[] {
  if (isOwn) return [];
  const does = isOwn === null ? "edits something whose author GitHub did not tell" : "edits what someone else wrote";
  return [{ rule: "edit_others", does }];
}

/** A review approves by its `event`, and is a pending draft without one. */
export function reviewEffect(event: unknown): Finding {
  if (event === undefined || /^(COMMENT|REQUEST_CHANGES)$/i.test(String(event))) return EFFECTS.comment;
  return /^APPROVE/i.test(String(event)) ? EFFECTS.approve : unknownTarget("review event", "-f event=COMMENT");
}
