// The topology file: who is in the team, and what each member may write.

import * as v from "valibot";
import type { Scope } from "../../model/tasks.ts";
import { agentNameOr } from "../../runtimes/runtimes.ts";
import { TASK_NAME } from "../../tasks/name.ts";
import { normalizePattern, patternProblem } from "../../tasks/scope.ts";
import { COORDINATOR, DEFAULT_MAIL_FOLDER } from "./names.ts";

export const NOTIFY_MODES = ["display", "codex-prompt", "send-keys"] as const;
export type NotifyMode = (typeof NOTIFY_MODES)[number];

/** These have folders of their own in the mail root. */
const RESERVED_NAMES = [COORDINATOR, "memory", "runtime", "archive"];

const Line = v.pipe(v.string(), v.trim(), v.nonEmpty("is empty"), v.regex(/^\P{Cc}*$/u, "holds a control character"));
const Text = v.pipe(v.string(), v.trim(), v.nonEmpty("is empty"));
const Texts = v.optional(v.array(Text), []);

const Pattern = v.pipe(
  v.string(),
  v.trim(),
  v.check(
    (pattern) => patternProblem(pattern) === null,
    ({ input }) => `"${input}" ${patternProblem(input)}`,
  ),
);

const Name = v.pipe(
  v.string(),
  v.trim(),
  v.toLowerCase(),
  v.regex(TASK_NAME, ({ input }) => `"${input}" is not up to 63 letters, digits, dashes and underscores`),
  v.check(
    (name) => !RESERVED_NAMES.includes(name),
    ({ input }) => `"${input}" is reserved`,
  ),
);

export const Mode = v.pipe(v.string(), v.trim(), v.toLowerCase(), v.picklist(NOTIFY_MODES));

/** tmux would read a dot or colon as the start of a window or pane. */
export const SessionName = v.pipe(Line, v.regex(/^[^.:]*$/, "cannot hold a dot or a colon"));

/** A tmux target, alone or as `{ "target": … }`. */
const Target = v.union(
  [
    Line,
    v.pipe(
      v.object({ target: Line }),
      v.transform(({ target }) => target),
    ),
  ],
  'expected "session:window" or { "target": "session:window" }',
);

export const MemberFields = v.object({
  name: Name,
  branch: v.optional(Line),
  worktree: v.optional(Line),
  role: v.optional(v.pipe(v.string(), v.trim()), ""),
  responsibilities: Texts,
  tasks: Texts,
  risks: Texts,
  allowed_paths: v.optional(v.array(Pattern), []),
  forbidden_paths: v.optional(v.array(Pattern), []),
  verification: Texts,
  runtime: v.optional(agentNameOr()),
  model: v.optional(Line),
  tmux_target: v.optional(Line),
  tmux_command: v.optional(Text),
});

export const TmuxFields = v.object({
  session: v.optional(SessionName),
  notify_mode: v.optional(Mode),
  coordinator_command: v.optional(Text),
  agent_command: v.optional(Text),
  targets: v.optional(v.record(v.pipe(v.string(), v.trim(), v.toLowerCase()), Target), {}),
});

export const TopologyFields = v.object({
  base_branch: v.optional(Line),
  worktree_root: v.optional(Line),
  signal_root: v.optional(
    v.pipe(
      Pattern,
      v.transform(normalizePattern),
      v.check((folder) => !/^\.(git(\/|$)|$)/i.test(folder), "must be a folder of its own"),
    ),
    DEFAULT_MAIL_FOLDER,
  ),
  agents: v.pipe(v.array(MemberFields), v.nonEmpty("needs at least one member")),
  risks: Texts,
  tmux: v.optional(TmuxFields, {}),
});

export type Topology = v.InferOutput<typeof TopologyFields>;
export type Member = v.InferOutput<typeof MemberFields>;

export function branchOf(member: Member): string {
  return member.branch ?? `feat/${member.name}`;
}

export function scopeOf(member: Member): Scope {
  return { allow: member.allowed_paths, forbid: member.forbidden_paths };
}

/** `agent-frontend` has `TASKS_FRONTEND.md`. */
export function tasksFileOf(name: string): string {
  return `TASKS_${name
    .replace(/^agent-(?=.)/, "")
    .replaceAll("-", "_")
    .toUpperCase()}.md`;
}
