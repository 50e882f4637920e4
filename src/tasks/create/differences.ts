// Where a fresh worktree would behave unlike the main checkout, with no sign of it: git runs no hook that is missing,
// and a tool that finds nothing in the task goes on to the folders above, where it finds the main checkout's code.

import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { splitNul, tryGit } from "../../git/git.ts";
import { coppiceDir, mainCheckout, type Repo } from "../../git/repo.ts";
import { listFolder, readRaw, writeAtomic } from "../../platform/files.ts";
import { expandTilde, isWithin, withTilde } from "../../platform/paths.ts";
import { shellQuote } from "../../platform/shell-quote.ts";
import { listSome } from "../../platform/text.ts";
import { dependencyFolderOf } from "../regenerable.ts";
import { SETUP_SCRIPT } from "../trust.ts";
import type { GitConfig } from "./checkout.ts";

type Scene = { main: string; path: string; config: GitConfig };

const HOOK_NAME = /^((pre|post|prepare|commit|applypatch|reference|sendemail)(-[a-z]+)+)$/;

const DIFFERENCES: Record<string, (scene: Scene) => string | null> = {
  hooks({ main, path, config }) {
    const folder = hooksFolder(config);
    if (!folder) return null;
    // A link that dangles in the task is no hook there.
    const has = (checkout: string, name: string): boolean => existsSync(resolve(checkout, folder, name));
    const lacking = listFolder(resolve(main, folder)).filter(
      (name) => HOOK_NAME.test(name) && has(main, name) && !has(path, name),
    );
    if (lacking.length === 0) return null;
    return `Git does not run these hooks in tasks, which lack them in core.hooksPath (${folder}): ${listSome(lacking)}. Install them in ${SETUP_SCRIPT}, or run: git config core.hooksPath ${shellQuote(resolve(main, folder))}`;
  },
  node({ main, path }) {
    const found = existsSync(join(path, "package.json")) && foundAbove(main, path, "node_modules");
    if (!found) return null;
    return `Tasks load packages from ${found}, workspace packages included, and not their own copies. Give each its own with: wt prepare`;
  },
  go({ main, path }) {
    const found = foundAbove(main, path, "go.work");
    return found && `Go in tasks uses ${found}, and so the main checkout's modules. Add go.work to .wt-include.`;
  },
  python({ main, path }) {
    const active = process.env.VIRTUAL_ENV;
    if (!active || [".venv", "venv"].some((name) => existsSync(join(path, name))) || !existsSync(active)) return null;
    const editable = new Bun.Glob("lib/*/site-packages/{*.pth,*.egg-link,__editable__*.py}");
    const naming = new RegExp(`${RegExp.escape(main)}(?:[/'"]|$)`, "m");
    if (![...editable.scanSync({ cwd: active, absolute: true })].some((file) => naming.test(readRaw(file) ?? "")))
      return null;
    return `Python in tasks imports the main checkout's code, which is installed in ${withTilde(active)}. Make each task its own .venv in ${SETUP_SCRIPT}.`;
  },
  submodules({ main, path }) {
    const folders = readRaw(join(path, ".gitmodules"))?.match(/(?<=^\s*path\s*=\s*)\S(?:.*\S)?/gm) ?? [];
    const isFilled = (checkout: string, folder: string): boolean => existsSync(join(checkout, folder, ".git"));
    if (!folders.some((folder) => isFilled(main, folder) && !isFilled(path, folder))) return null;
    return `Submodules are empty in tasks. Add to ${SETUP_SCRIPT}: git submodule update --init --recursive`;
  },
};

/** The hooks that git looks for in each checkout and that no commit holds, as with husky. A task gets a copy. */
export async function ignoredHooks(repo: Repo, config: GitConfig): Promise<string[]> {
  const [main, folder] = [mainCheckout(repo), hooksFolder(config)];
  const inside = folder && relative(main, resolve(main, folder));
  if (!inside || inside.startsWith("../") || dependencyFolderOf(`${inside}/hook`)) return [];
  const args = ["--literal-pathspecs", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", inside];
  return splitNul((await tryGit(main, args)).stdout).filter((file) => !file.endsWith("/"));
}

/** For a task that has been set up. Each remark is made once in a repository. */
export function remarkOnDifferences(repo: Repo, path: string, config: GitConfig): string[] {
  return Object.entries(DIFFERENCES).flatMap(([name, find]) => {
    const said = coppiceDir(repo, "warned", name);
    const remark = find({ main: mainCheckout(repo), path, config });
    if (!remark || readRaw(said) === remark) return [];
    writeAtomic(said, remark, { durable: false });
    return remark;
  });
}

/** Only a relative one differs from one checkout to the next. */
function hooksFolder(config: GitConfig): string | null {
  const folder = expandTilde(config.get("core.hookspath") ?? "");
  return folder && !folder.startsWith("/") ? folder : null;
}

/** What the task lacks, and a search upwards from it finds in the main checkout. */
function foundAbove(main: string, path: string, name: string): string | null {
  const isFound = isWithin(dirname(path), main) && existsSync(join(main, name)) && !existsSync(join(path, name));
  return isFound ? withTilde(join(main, name)) : null;
}
