import type { Scope } from "../../model/tasks.ts";
import type { Member } from "./schema.ts";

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
