// The one status of a task: facts in, status out. Nothing stores it.

import { cut, listSome } from "../platform/text.ts";

/** Whoever needs a person comes first. */
export const STATUSES = ["waiting", "blocked", "ready", "working", "reviewing", "idle", "planned", "landed"] as const;
export type Status = (typeof STATUSES)[number];

/** Something that is so, in words that fit on a line, and since when, where that is known. */
export type Fact = { text: string; since?: string };

export type StatusFacts = {
  /** It has never had a worktree. */
  isPlanned: boolean;
  /** Where its last head went, if that has landed. */
  landed: Fact | null;
  /** What a person is being asked: a permission, a dialog, a paused round. */
  questions: Fact[];
  /** Turns, jobs other than reviews, and commands that are writing. Queued jobs count. */
  work: Fact[];
  /** Reviews and checks that are under way. */
  reviews: Fact[];
  /** A last turn or job that failed, and fixes that are spent. */
  failures: Fact[];
  /** What the gate blocks this head for. */
  blocks: string[];
  /** What it must still wait for, which landing cannot bring about. */
  awaits: string[];
  commits: number;
  uncommitted: string[];
  /** What to say of a task that is ready, and of one in which nothing is happening. */
  readiness: string;
  rest: string | null;
  /** True beside any status, such as a set-up that was skipped. */
  caveats: string[];
  /** When anything last happened to it. */
  changedAt: string | null;
};

/** As `--json` prints it. */
export type TaskStatus = { status: Status; reason: string; since: string | null };

export const NO_FACTS: StatusFacts = {
  isPlanned: false,
  landed: null,
  questions: [],
  work: [],
  reviews: [],
  failures: [],
  blocks: [],
  awaits: [],
  commits: 0,
  uncommitted: [],
  readiness: "",
  rest: null,
  caveats: [],
  changedAt: null,
};

const LONGEST_REASON = 300;

export function deriveStatus(facts: StatusFacts): TaskStatus {
  const [status, { text, since }] = firstMatch(facts);
  const line = [text, ...(status === "landed" ? [] : facts.caveats)].join("; ").replace(/\s+/g, " ").trim();
  return { status, reason: cut(line, LONGEST_REASON), since: since ?? facts.changedAt };
}

function firstMatch(facts: StatusFacts): [Status, Fact] {
  const { landed, commits, uncommitted, blocks, awaits } = facts;
  const [[question], [work], [review], [failure]] = [facts.questions, facts.work, facts.reviews, facts.failures];
  if (landed && !question && !work && !review && uncommitted.length === 0) return ["landed", landed];
  if (facts.isPlanned) return ["planned", work ?? failure ?? { text: facts.rest ?? "not started" }];
  if (question) return ["waiting", question];
  if (work) return ["working", work];
  if (review) return ["reviewing", review];
  if (failure) return ["blocked", failure];
  if (blocks.length > 0) return ["blocked", { text: blocks.join("; ") }];
  if (uncommitted.length > 0)
    return [commits > 0 ? "blocked" : "idle", { text: `uncommitted changes in ${listSome(uncommitted)}` }];
  if (awaits.length > 0) return ["idle", { text: awaits.join("; ") }];
  if (commits > 0) return ["ready", { text: facts.readiness }];
  return ["idle", { text: facts.rest ?? "not begun, so nothing to land" }];
}
