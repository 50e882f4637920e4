// Lets git commit, rebase and stash from a linked worktree inside Codex's sandbox. Its config and hooks stay read-only,
// and so do the files that say where those are, since git also runs outside the sandbox.

import { appendFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { tryGit } from "../../git/git.ts";
import { lendPackedRefs } from "../../git/packed-refs.ts";
import { coppiceDir } from "../../git/repo.ts";
import { readRaw, writeAtomic } from "../../platform/files.ts";
import type { Sandbox, Sandboxed } from "../runtime.ts";

/** In the worktree's own git folder, which is otherwise writable. */
const POINTERS = ["commondir", "gitdir", "config.worktree"];

export async function openSandbox(checkout: Sandboxed): Promise<Sandbox> {
  const { repo, gitDir } = checkout;
  const shared = await sharedFolders(checkout);
  // A root that is missing cannot be made from inside the sandbox, and a file that is missing could be.
  for (const folder of shared) mkdirSync(folder, { recursive: true });
  appendFileSync(join(gitDir, "config.worktree"), "");
  // Codex has no flag for a read-only path, but keeps read-only whatever a writable root's `.git` file names.
  const guards = coppiceDir(repo, "sandboxes", basename(gitDir));
  for (const name of POINTERS) writeAtomic(join(guards, name, ".git"), `gitdir: ${join(gitDir, name)}\n`);
  const packed = existsSync(join(repo.commonDir, "reftable")) ? null : await lendPackedRefs(repo);
  return {
    writable: [
      ...shared,
      ...(packed?.folder ? [packed.folder] : []),
      gitDir,
      ...POINTERS.map((name) => join(guards, name)),
    ],
    // Git's housekeeping after a commit writes all over the repository.
    env: { GIT_CONFIG_PARAMETERS: `${process.env.GIT_CONFIG_PARAMETERS ?? ""} 'maintenance.auto=false'`.trim() },
    async [Symbol.asyncDispose]() {
      rmSync(guards, { recursive: true, force: true });
      await packed?.[Symbol.asyncDispose]();
    },
  };
}

async function sharedFolders({ repo, path }: Sandboxed): Promise<string[]> {
  const setting = async (...args: string[]): Promise<string> => (await tryGit(path, ["config", ...args])).stdout.trim();
  const [rerere, storage] = await Promise.all([setting("--type=bool", "rerere.enabled"), setting("lfs.storage")]);
  const at = (name: string): string => resolve(repo.commonDir, name);
  const usesLfs = /\sfilter=lfs\b/.test(readRaw(join(path, ".gitattributes")) ?? "");
  // Each of these turns something on by being there, so it is made only if that is on already.
  const optional = { reftable: false, "rr-cache": rerere === "true", [storage || "lfs"]: usesLfs };
  const inUse = Object.entries(optional).flatMap(([name, isOn]) => (isOn || existsSync(at(name)) ? name : []));
  return ["objects", "refs", "logs", ...inUse].map(at);
}
