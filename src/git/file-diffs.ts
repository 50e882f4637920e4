// A diff as data, file by file. Names and counts come from git's NUL-separated output, never from a patch's text.

import type { Environment } from "../platform/process.ts";
import { git, gitError, tryGit } from "./git.ts";

export type FileDiff = {
  path: string;
  /** Its name before, if it was renamed. */
  from: string | null;
  /** A side that does not exist is all zeros. */
  modes: [before: string, after: string];
  blobs: [before: string, after: string];
  /** Null for a file that git takes to be binary. */
  size: { added: number; deleted: number } | null;
  /** Null when it is binary, or over a limit. `hunksBetween` has them. */
  hunks: string | null;
};

const LIMITS = { fileBytes: 1_000_000, fileLines: 12_000, lines: 40_000, files: 1000 };

/** No setting or attribute of the person's, or of the change itself, may hide or reword a line. */
const DIFF = [
  ...["-c", "diff.suppressBlankEmpty=false", "-c", "diff.orderFile=/dev/null", "diff"],
  ...["--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--submodule=short", "--ignore-submodules=none"],
  ...["--find-renames", "--full-index", "--no-abbrev"],
];

/** `range` is two trees, `--`, and any pathspecs. Each file has its own limit, so a large one hides no other. */
export async function readFileDiffs(cwd: string, range: string[], env: Environment): Promise<FileDiff[]> {
  const files = parseListing(await git(cwd, [...DIFF, "--raw", "--numstat", "-z", ...range], { env }));
  let room = LIMITS.lines;
  const wanted = files
    .filter(({ size }) => {
      const lines = size ? size.added + size.deleted : Number.POSITIVE_INFINITY;
      if (lines > Math.min(room, LIMITS.fileLines)) return false;
      room -= lines;
      return true;
    })
    .slice(0, LIMITS.files);
  if (wanted.length === 0) return files;
  const paths = wanted.flatMap(({ path, from }) => [from ?? [], path].flat()).map((path) => `:(top,literal)${path}`);
  const args = ["-c", `core.bigFileThreshold=${LIMITS.fileBytes}`, ...DIFF, "--patch", ...range, ...paths];
  const byBlobs = parsePatch(await wholeOutput(cwd, args, env));
  return files.map((file) => {
    const [before, after] = file.blobs;
    const none = "0".repeat(before.length);
    // A file that became a link is shown as one deletion and one addition.
    const halves = [byBlobs.get(`${before}..${none}`), byBlobs.get(`${none}..${after}`)];
    const whole = byBlobs.get(`${before}..${after}`) ?? (halves.includes(undefined) ? null : halves.join(""));
    return { ...file, hunks: before === after ? "" : whole };
  });
}

/** As text, whatever it holds. `env` must be a scratch's, which is given the empty blob. */
export async function hunksBetween(cwd: string, blobs: FileDiff["blobs"], env: Environment): Promise<string> {
  const empty = await git(cwd, ["hash-object", "-w", "--stdin"], { env, input: "" });
  const sides = blobs.map((blob) => (/^0+$/.test(blob) ? empty : blob));
  return hunksIn(await wholeOutput(cwd, [...DIFF, "--text", ...sides, "--"], env));
}

/** The output of `--raw --numstat -z`: a record for each file, and then the counts in the same order. Pure. */
export function parseListing(output: string): FileDiff[] {
  const fields = output.split("\0").values();
  const take = (): string => fields.next().value ?? "";
  const files: FileDiff[] = [];
  let field = take();
  for (; field.startsWith(":"); field = take()) {
    const [oldMode = "", newMode = "", before = "", after = "", status = ""] = field.slice(1).split(" ");
    const from = /^[RC]/.test(status) ? take() : null;
    files.push({ path: take(), from, modes: [oldMode, newMode], blobs: [before, after], size: null, hunks: null });
  }
  for (const file of files) {
    const [added = "-", deleted = "-"] = field.split("\t");
    if (added !== "-") file.size = { added: Number(added), deleted: Number(deleted) };
    for (let names = file.from === null ? 0 : 2; names > 0; names--) take();
    field = take();
  }
  return files;
}

/** By `<blob>..<blob>`. A file's own lines have a sign before them, so none can pass for a header. */
function parsePatch(patch: string): Map<string, string> {
  const sections = `\n${patch}`.split(/(?<=\n)(?=diff --git )/).flatMap((section): [string, string][] => {
    const hunks = hunksIn(section);
    const header = section.slice(0, section.length - hunks.length);
    const blobs = /\nindex (\w+\.\.\w+)/.exec(header)?.[1];
    return blobs && !header.includes("\nBinary files ") ? [[blobs, hunks]] : [];
  });
  return new Map(sections);
}

function hunksIn(section: string): string {
  const start = section.indexOf("\n@@ ");
  return start < 0 ? "" : section.slice(start + 1);
}

/** `git` would trim the end, which may be a line's last characters. */
async function wholeOutput(cwd: string, args: string[], env: Environment): Promise<string> {
  const result = await tryGit(cwd, args, { env });
  if (result.code !== 0) throw gitError(args, result);
  return result.stdout;
}
