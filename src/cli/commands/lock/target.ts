import { usage } from "../../../platform/errors.ts";
import { repoFlag } from "../../kit/flags.ts";

export const lockArguments = {
  lock: {
    type: "positional",
    required: true,
    multiple: true,
    complete: "task",
    description: "A branch, a task or a key from `wt lock list`; a repo may come before it",
  },
  repo: repoFlag,
} as const;

export function lockFrom({ lock, repo }: { lock: string[]; repo?: string }): { name: string; repo?: string } {
  const [first = "", second, extra] = lock;
  if (extra !== undefined) throw usage("extra-argument", `"${extra}" is one word too many.`, "Name one lock.");
  return second === undefined ? { name: first, repo } : { name: second, repo: first };
}
