import { rmSync } from "node:fs";
import { type Lab, type Place, requireProgram } from "../../support/lab.ts";

/** Thirty numbered lines, with some replaced. */
export function lines(edits: Record<number, string> = {}) {
  return Array.from({ length: 30 }, (_, n) => `${edits[n] ?? `line ${n}`}\n`).join("");
}

/** A script to stand in front of the real git. It runs `prelude` first, with the real one as $GIT. */
export function gitWrapper(prelude: string) {
  return `#!/bin/sh\nGIT='${requireProgram("git")}'\n${prelude}\nexec "$GIT" "$@"\n`;
}

/** For every later command in the lab. */
export function wrapGit(lab: Lab, prelude: string) {
  rmSync(lab.bin.file("git"));
  lab.bin.write("git", gitWrapper(prelude), 0o755);
}

/** Makes git give an older version, and refuse the option that this version lacks. */
export function ageGit(lab: Lab, version: "2.34.1" | "2.38.0") {
  const lacking = version === "2.34.1" ? "--write-tree" : "merge-tree*--stdin";
  wrapGit(lab, `case "$*" in version) echo "git version ${version}"; exit;; *${lacking}*) exit 129;; esac`);
}

export async function land(repo: Place, ...args: string[]) {
  const { code, stdout, stderr } = await repo.wt("land", ...args, "--json");
  if (stdout === "") throw new Error(`wt land exited ${code}\n${stderr}`);
  return { code, reports: JSON.parse(stdout) };
}

export async function filesOn(repo: Place, branch = "main") {
  return (await repo.git("ls-tree", "-r", "--name-only", branch)).split("\n");
}
