/** From the most lenient to the strictest. `none` leaves the command to the agent's own permission settings. */
export const ANSWERS = ["allow", "none", "deny"] as const;
export type RuleAnswer = (typeof ANSWERS)[number];

const PUSH_ONE_BRANCH = "Push one branch of your own: git push -u origin HEAD";
const ASK = "Ask the user to do it.";

/** Each kind of effect on GitHub: its answer unless the settings say otherwise, and what to do when it is denied. */
export const RULES = {
  read: { answer: "allow", instead: ASK },
  push_branch: { answer: "allow", instead: ASK },
  create_pull_request: { answer: "allow", instead: ASK },
  create_issue: { answer: "allow", instead: ASK },
  comment: { answer: "allow", instead: ASK },
  edit_own: { answer: "allow", instead: ASK },
  close_issue: { answer: "none", instead: ASK },
  push_unverified: { answer: "none", instead: ASK },
  push_protected: {
    answer: "deny",
    instead: "Push a branch of your own and open a pull request: git push -u origin HEAD:<branch>, then gh pr create",
  },
  force_push: { answer: "deny", instead: "Add commits on top and push without force: git push -u origin HEAD" },
  force_with_lease: { answer: "deny", instead: "Add commits on top and push without force: git push -u origin HEAD" },
  delete_branch: { answer: "deny", instead: ASK },
  push_tags: { answer: "deny", instead: PUSH_ONE_BRANCH },
  push_other: { answer: "deny", instead: PUSH_ONE_BRANCH },
  merge: { answer: "deny", instead: "Leave it open for the user to merge. To say it is ready: gh pr comment <number>" },
  approve: { answer: "deny", instead: "Give your opinion without approving: gh pr review <number> --comment" },
  change_pull_request: { answer: "deny", instead: "Say what should change: gh pr comment <number>" },
  edit_others: { answer: "deny", instead: "Add a comment of your own: gh issue comment <number>" },
  repository: { answer: "deny", instead: ASK },
  release: { answer: "deny", instead: ASK },
  secret: { answer: "deny", instead: ASK },
  other_write: {
    answer: "deny",
    instead: "Approved writes are gh pr create, gh issue create, comments and reviews that do not approve.",
  },
  other_repo: {
    answer: "deny",
    instead: "Write only to a github.com remote of the repository that you are working in.",
  },
  body_file: {
    answer: "deny",
    instead: "Give the text with --body, or with --body-file and a regular file in the repository or a temp folder.",
  },
  unknown_target: { answer: "deny", instead: "Run it as a command of its own, with each value written out." },
} as const satisfies Record<string, { answer: RuleAnswer; instead: string }>;

export type Rule = keyof typeof RULES;

/** One thing that a command does on GitHub. A command may do several, and the strictest answer counts. */
export type Finding = {
  rule: Rule;
  /** Follows "This command": "pushes to main". */
  does: string;
  /** The approved form, where there is a closer one than the rule's. */
  instead?: string;
};

export function strictest(first: RuleAnswer, second: RuleAnswer): RuleAnswer {
  return ANSWERS.indexOf(first) >= ANSWERS.indexOf(second) ? first : second;
}
