// Notices that a file of a worktree was written, so that an untouched one need not be asked again and again.
import { existsSync, type FSWatcher, lstatSync, watch } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { splitNul, tryGit } from "../../git/git.ts";
import { readRaw } from "../../platform/files.ts";

/** macOS watches a whole tree for the price of one folder. Linux pays for each, so ignored ones are left out. */
const WHOLE_TREE = process.platform === "darwin";

/** Linux allows a user only so many watches, and editors need them too. */
let spare = Number(readRaw("/proc/sys/fs/inotify/max_user_watches") ?? 4000) / 4;

const MOST_UNTRACKED = 200;

export class EditWatch {
  /** Every folder is watched, and nothing has been written since `reset`. */
  isQuiet = false;
  readonly #watchers = new Map<string, FSWatcher>();
  #tracked = { commit: "", folders: ["."] };
  #others = new Set<string>();
  #isClosed = false;
  /** Something was made, deleted or renamed, and it may have been a folder. */
  #mayHaveNewFolders = true;
  #untracked: string[] = [];

  constructor(private readonly worktree: string) {}

  /** Call it just before git is asked, with the commit whose folders are to be watched. */
  async reset(commit: string | undefined): Promise<void> {
    if (!WHOLE_TREE && commit && commit !== this.#tracked.commit) {
      const { stdout } = await tryGit(this.worktree, ["ls-tree", "-r", "-d", "-z", "--name-only", commit]);
      this.#tracked = { commit, folders: [".", ...splitNul(stdout)] };
    }
    if (!WHOLE_TREE && this.#mayHaveNewFolders) {
      this.#mayHaveNewFolders = false;
      this.#untracked = await untrackedFolders(this.worktree);
    }
    const missing = [
      ...new Set([...this.#tracked.folders, ...this.#untracked, ...this.#others]).difference(this.#watchers),
    ];
    const isWatched = !this.#isClosed && missing.length <= spare && missing.every((folder) => this.#add(folder));
    // A folder may have been made while they were being listed.
    this.isQuiet = isWatched && (WHOLE_TREE || !this.#mayHaveNewFolders);
  }

  /** An uncommitted file may be in a new folder, where writes have gone unseen. The next `reset` watches it. */
  include(uncommitted: string[]): void {
    const others = new Set(WHOLE_TREE ? [] : uncommitted.flatMap(foldersAbove));
    if (others.difference(this.#others).difference(this.#watchers).size > 0) this.isQuiet = false;
    this.#others = others;
  }

  close(): void {
    this.#isClosed = true;
    for (const folder of this.#watchers.keys()) this.#drop(folder);
    this.isQuiet = false;
  }

  /** False when the folder is there and cannot be watched. */
  #add(folder: string): boolean {
    const path = join(this.worktree, folder);
    try {
      const watcher = watch(path, { recursive: WHOLE_TREE, persistent: false }, (event, name) => {
        this.isQuiet = false;
        // A folder that was deleted or replaced takes its watch with it.
        if (event === "rename" && name) this.#drop(join(folder, name));
        this.#mayHaveNewFolders ||= event === "rename";
      });
      this.#watchers.set(
        folder,
        watcher.on("error", () => this.close()),
      );
      spare--;
      return true;
    } catch {
      return folder !== "." && !existsSync(path);
    }
  }

  #drop(folder: string): void {
    this.#watchers.get(folder)?.close();
    if (this.#watchers.delete(folder)) spare++;
  }
}

/** Changes whenever the file is written; "" when it cannot be found. */
export function writeStamp(path: string): string {
  try {
    const { ctimeMs, size } = lstatSync(path);
    return `${ctimeMs} ${size}`;
  } catch {
    return "";
  }
}

/** Changes with any commit or checkout, also when HEAD is off the task's branch. */
export function headStamp({ gitDir }: { gitDir: string }): string {
  return ["logs/HEAD", "HEAD", "reftable/tables.list"].map((name) => writeStamp(join(gitDir, name))).join();
}

/** Empty ones too, which `git status` never names. An ignored folder at the top of them is left out. */
async function untrackedFolders(worktree: string): Promise<string[]> {
  const { stdout } = await tryGit(worktree, ["ls-files", "--others", "--directory", "--exclude-standard", "-z"]);
  const folders = splitNul(stdout).flatMap((path) => (path.endsWith("/") ? path.slice(0, -1) : []));
  for (const folder of folders) {
    if (folders.length > MOST_UNTRACKED) break;
    const entries = await readdir(join(worktree, folder), { withFileTypes: true }).catch(() => []);
    folders.push(...entries.flatMap((entry) => (entry.isDirectory() ? join(folder, entry.name) : [])));
  }
  return folders;
}

function foldersAbove(file: string): string[] {
  const folder = dirname(file);
  return folder === "." ? [] : [folder, ...foldersAbove(folder)];
}
