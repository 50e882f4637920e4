import { usage } from "../platform/errors.ts";
import { firstLine } from "../platform/text.ts";

export const BRANCH_PREFIX = "wt/";
export const TASK_NAME = /^[a-z0-9][a-z0-9_-]{0,62}$/;

export function normalizeName(typed: string): string {
  return typed.trim().toLowerCase().replace(/\s+/g, "-");
}

export function checkedName(typed: string): string {
  const name = normalizeName(typed);
  if (TASK_NAME.test(name)) return name;
  const example = nameFrom(typed) || "fix-login";
  throw usage(
    "bad-name",
    `"${typed}" cannot name a task.`,
    `Use up to 63 letters, digits, dashes and underscores: ${example}`,
  );
}

/** The first few words of a brief or branch, as a name; "" when it has no Latin letter or digit. */
export function nameFrom(text: string): string {
  const plain = firstLine(text)
    .slice(0, 500)
    .normalize("NFKD")
    .replace(/[\p{M}']/gu, "")
    .toLowerCase();
  const words = plain.match(/[a-z0-9]+/g) ?? [];
  return words.slice(0, 5).join("-").slice(0, 40).replace(/-$/, "");
}

export function timestampName(now: Date): string {
  return `task-${now.toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}`;
}
