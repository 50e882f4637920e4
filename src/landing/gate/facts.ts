// What the gate is told. Each route gathers these in its own way.
import type { RouteName } from "../settings.ts";

export type Review = {
  reviewer: string;
  /** The commit that was read. */
  commit: string;
  /** `failed`: the reviewer gave no opinion, because it was blocked or crashed. */
  decision: "approved" | "changes_requested" | "failed";
  /** What the reviewer said, findings included. */
  text: string;
};

export type Check = {
  name: string;
  /** The head that it ran for. */
  commit: string;
  state: "passed" | "failed" | "pending";
  /** Its last output, or where to find it. */
  output: string;
  /** It failed, and fails on the base alone too, so the task may not be at fault. */
  fails_on_base?: true;
};

/** What agents have done on a branch. Jobs lie above landing, so callers pass this down. */
export type Work = {
  /** Jobs that are queued or running there, and turns that are under way: "job-12", "claude's turn". */
  atWork: string[];
  /** Whoever wrote any of it. Their approval does not count. */
  authors: string[];
  /** Oldest first, of any commit. */
  reviews: Review[];
};

/** Something that only one route can meet, such as a draft pull request or a base that is a tag. */
export type Hold = { state: "pending" | "blocked"; detail: string; next: string; condition?: "operation" };

export const pending = (detail: string, next: string): Hold => ({ state: "pending", detail, next });
export const blocked = (detail: string, next: string): Hold => ({ state: "blocked", detail, next });

export type GateFacts = Work & {
  route: RouteName;
  head: string;
  /** The base's name, for messages. */
  base: string;
  dirtyFiles: string[];
  scopeViolations: string[];
  requiredReviews: number;
  /** How many of the base's commits are missing from what would be merged; null when that is not known yet. */
  behind: number | null;
  /** The files that conflict with the base. `unnamed`: some do, and the route cannot say which. */
  conflicts: string[] | "unnamed" | "unknown";
  /** The latest run of each check, of any commit. */
  checks: Check[];
  /** Whether to wait when the head has no check at all. */
  checksRequired: boolean;
  holds: Hold[];
};
