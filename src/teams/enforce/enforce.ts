// Holds a tool call to its task's scope. A child starts only for a write that is about to be denied.

import { dirname, join, resolve } from "node:path";
import { splitNul, tryGit } from "../../git/git.ts";
import { locate } from "../../git/repo.ts";
import type { TaskRecord } from "../../model/tasks.ts";
import { existsSync } from "../../platform/lazy-fs.ts";
import { isWithin } from "../../platform/paths.ts";
import type { ToolCall } from "../../runtimes/dialect.ts";
import { isNotePath, scopeCheck, type Violation } from "../../tasks/scope.ts";

import { mailRoot } from "../team.ts";
import { caseBlindCheck, mayIgnoreCase, respelled } from "./letter-case.ts";
import { type Layout, type TeamLayout, trespassReason, violationReason, zoneOf } from "./verdict.ts";
import { filesOf, followPath, type Write } from "./writes.ts";

/** Why the call may not run; undefined when it may. `elsewhere` are the worktrees of its set, which have their own scopes. */
export async function outOfScope(
  task: TaskRecord,
  call: Exclude<ToolCall, { kind: "other" }>,
  elsewhere: string[] = [],
): Promise<string | undefined> {
  const all: Write[] =
    call.kind === "edit"
      ? call.paths.flatMap(readings)
      : (await import("./shell-writes.ts")).shellWrites(call.command, call.cwd);
  const isAnothers = ({ path }: Write): boolean => elsewhere.some((top) => isInCheckout(path, top));
  const writes = all.filter((write) => !isAnothers(write));
  const ignoresCase = mayIgnoreCase(task.path);
  const check = (ignoresCase ? caseBlindCheck : scopeCheck)(task.scope);
  const violationsOf = (write: Write): Violation[] =>
    filesOf(write).flatMap((file) => check(file.slice(task.path.length + 1)) ?? []);
  // Most calls stay in scope, and need not pay for a list of every other worktree.
  const isPlain = (write: Write): boolean =>
    write.path.startsWith("/dev/") || (isInCheckout(write.path, task.path) && violationsOf(write).length === 0);
  const around = writes.every(isPlain) ? null : await surroundingsOf(task);
  if (!around) return undefined;
  const violations: Violation[] = [];
  for (const write of ignoresCase ? writes.map((each) => asSpelledIn(around, each)) : writes) {
    const zone = zoneOf(write.path, around);
    if (zone.kind === "own") violations.push(...violationsOf(write));
    else if (zone.kind !== "free") return trespassReason(write.path, zone, await withMailboxes(around));
    else if (write.tree === write.path && [around.repoRoot, task.path].some((path) => isWithin(path, write.path))) {
      return `${write.path} holds the repository, which is outside the scope of ${task.name}.`;
    }
  }
  const violation = await firstThatCounts(task, violations);
  return violation && violationReason(violation, await withMailboxes(around));
}

/** Whether the path is below `top`, and in no other checkout that is nested there. */
function isInCheckout(path: string, top: string): boolean {
  if (path === top) return true;
  return isWithin(path, top) && !existsSync(join(path, ".git")) && isInCheckout(dirname(path), top);
}

function asSpelledIn({ task, others, repoRoot, commonDir, mailRoot }: Layout, { path, tree }: Write): Write {
  const folders = [task.path, ...others.map((other) => other.path), repoRoot, commonDir, mailRoot];
  return { path: respelled(path, folders), tree: tree && respelled(tree, folders) };
}

/** Only a denial needs them. */
async function withMailboxes(around: Layout): Promise<TeamLayout> {
  return { ...around, mailboxes: (await import("../mail/mailboxes.ts")).listMailboxes(around.mailRoot) };
}

/** A tool may tidy `link/..` away before the kernel sees it, or may not. */
function readings(path: string): Write[] {
  return [...new Set([path, resolve(path)])].map((reading) => ({ path: followPath(reading) }));
}

async function surroundingsOf(task: TaskRecord): Promise<Layout | null> {
  const { listTasks } = await import("../../tasks/task.ts");
  const repo = locate(task.path)?.repo;
  if (!repo) return null;
  const others = listTasks(repo).filter(({ path }) => path !== task.path);
  return {
    task,
    others,
    repoRoot: repo.root,
    commonDir: repo.commonDir,
    mailRoot: mailRoot(repo),
  };
}

/** Unless it is forbidden, a file that will not be committed does no harm: build output, a log, the agent's notes. */
async function firstThatCounts(task: TaskRecord, violations: Violation[]): Promise<Violation | undefined> {
  const forbidden = violations.find(({ pattern }) => pattern !== null);
  if (forbidden || violations.length === 0) return forbidden;
  const notes = violations.flatMap(({ path }) => (isNotePath(path) ? path : []));
  const [ignored, tracked] = await Promise.all([
    // `./` keeps a name that starts with a colon from being read as a pathspec.
    tryGit(task.path, ["check-ignore", "-z", "--stdin"], {
      input: violations.map(({ path }) => `./${path}\0`).join(""),
    }),
    notes.length > 0 ? tryGit(task.path, ["--literal-pathspecs", "ls-files", "-z", "--", ...notes]) : null,
  ]);
  const trackedNotes = splitNul(tracked?.stdout ?? "");
  const harmless = new Set([
    ...splitNul(ignored.stdout).map((path) => path.slice(2)),
    ...notes.filter((note) => !trackedNotes.includes(note)),
  ]);
  return violations.find(({ path }) => !harmless.has(path));
}
