// What the one agent of a set is told about its other worktrees.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { isInSet, memberLabel } from "../model/sets.ts";
import type { Task } from "../tasks/task.ts";

const INSTRUCTION_FILES = ["AGENTS.md", "AGENTS.override.md", "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];

export function setNotice(members: Task[]): string {
  return [
    "This task spans several repositories. You have a worktree in each, and may read, write and commit in all of them:",
    ...members.map(describeMember),
    "Read a repository's instruction files before you change it. Commit in each worktree that you change, and leave their main checkouts alone. They are checked together, and land together in this order.",
  ].join("\n");
}

/** Says which worktree a message is about, where its agent has several. */
export function aboutMember(task: Task, text: string): string {
  if (!isInSet(task) || text.trim() === "") return text;
  return `This concerns only ${memberLabel(task)}, in ${task.path}:\n\n${text}`;
}

/** For a request to fix one member. */
export function whereItFails(task: Task, text: string): string {
  if (!isInSet(task)) return text;
  const where = `All of this is about ${memberLabel(task)}, in ${task.path}.`;
  return `${text}\n\n${where} Its checks run against your work in the other repositories, so a failure may have its cause there.`;
}

function describeMember(member: Task): string {
  const { path, branch, scope } = member;
  const files = INSTRUCTION_FILES.map((name) => join(path, name)).filter((file) => existsSync(file));
  return [
    `- ${memberLabel(member)}: ${path}, on the branch ${branch}.`,
    files.length > 0 && `Its instructions: ${files.join(", ")}.`,
    scope?.allow.length && `Write only ${scope.allow.join(", ")} there.`,
    scope?.forbid.length && `Never write ${scope.forbid.join(", ")} there.`,
  ]
    .filter(Boolean)
    .join(" ");
}
