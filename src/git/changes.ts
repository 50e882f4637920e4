import { runSync } from "../platform/process.ts";
import { settingsAsEnvironment } from "./environment.ts";
import { git, splitNul } from "./git.ts";

export type Change = {
  path: string;
  /** Git's two letters, staged then unstaged, with a dot for "unchanged"; `??` is untracked, `!!` ignored. */
  state: string;
  /** The path before a staged rename. */
  from?: string;
  /** Objects that only the index holds. */
  stagedBlobs: string[];
};

const STATUS = ["status", "--porcelain=v2", "-z", "--untracked-files=all", "--ignore-submodules=none"];

let running = 0;

/** The uncommitted files of a worktree. An ignored folder, if asked for, is one entry ending in a slash. */
export async function readChanges(worktree: string, { ignored = false } = {}): Promise<Change[]> {
  // Where every core has a git already, the threads that each would start only cost time.
  const env = running++ >= navigator.hardwareConcurrency ? settingsAsEnvironment([["core.preloadIndex", "false"]]) : {};
  try {
    return parseStatus(await git(worktree, [...STATUS, ...(ignored ? ["--ignored=matching"] : [])], { env }));
  } finally {
    running--;
  }
}

/** For a caller inside a transaction, which cannot wait on a promise. None where git cannot read the folder. */
export function readChangesNow(worktree: string): Change[] {
  return parseStatus(runSync(["git", "--no-optional-locks", ...STATUS], { cwd: worktree }).stdout);
}

/** How many fields come before the path, by the entry's first character. */
const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, "2": 9, u: 10, "?": 1, "!": 1 };

export function parseStatus(output: string): Change[] {
  const changes: Change[] = [];
  const entries = splitNul(output).values();
  for (const entry of entries) {
    const kind = entry.charAt(0);
    const count = FIELDS_BEFORE_PATH[kind];
    if (count === undefined) continue;
    const fields = entry.split(" ");
    const [, letters = "", submodule] = fields;
    const state = count === 1 ? kind + kind : letters;
    const objects = kind === "u" ? fields.slice(7, 10) : count > 1 && state[0] !== "." ? fields.slice(7, 8) : [];
    changes.push({
      path: fields.slice(count).join(" "),
      state,
      from: kind === "2" ? entries.next().value : undefined,
      stagedBlobs: submodule === "N..." ? objects.filter((id) => !/^0+$/.test(id)) : [],
    });
  }
  return changes;
}
