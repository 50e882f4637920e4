// The writes that a shell line plainly makes. What a script or a compiler writes cannot be read from the line.

import { basename, dirname } from "node:path";
import { existsSync } from "../../platform/lazy-fs.ts";
import { type ShellCommand, spelledFrom } from "../../shell-syntax/command.ts";
import { gitCommand } from "../../shell-syntax/git-command.ts";
import { hasOption, optionValues, splitArguments } from "../../shell-syntax/options.ts";
import { walkShell } from "../../shell-syntax/walk.ts";
import { followPath, isFolder, type Write } from "./writes.ts";

/** `paths` turns the command's words into the absolute paths that they name. */
type Reader = (args: string[], paths: (words: string[]) => string[]) => Write[];

const READERS = new Map<string, Reader>([
  ["cp", transfer("copy", "-S --suffix")],
  ["dd", (args, paths) => paths(args.flatMap((word) => /^of=(.*)/s.exec(word)?.[1] ?? [])).map(into)],
  ["gsed", inPlace(/^(-[nErsuz]*[iI]|--in-place)/, "-e --expression -f --file")],
  ["install", transfer("copy", "-S --suffix -m --mode -o --owner -g --group")],
  ["ln", transfer("link", "-S --suffix")],
  ["mv", transfer("move", "-S --suffix")],
  ["perl", inPlace(/^-[0-9plnaw]*i/, "-e -E")],
  ["rm", (args, paths) => paths(operands(args)).map(removal)],
  ["sed", inPlace(/^(-[nErsuz]*[iI]|--in-place)/, "-e --expression -f --file")],
  ["tee", (args, paths) => paths(operands(args)).map(into)],
  ["touch", (args, paths) => paths(operands(args, "-d --date -r --reference -t")).map(into)],
  ["truncate", (args, paths) => paths(operands(args, "-s --size -r --reference")).map(into)],
  ["unlink", (args, paths) => paths(operands(args)).map(removal)],
]);

export function shellWrites(line: string, cwd: string): Write[] {
  return walkShell(line, cwd).commands.flatMap((command) => [
    ...command.redirects.flatMap(({ spelled, writes }) => (writes && spelled ? [into(spelled)] : [])),
    ...writesOf(command),
  ]);
}

function writesOf(command: ShellCommand): Write[] {
  const git = gitCommand(command);
  const { verb, args, cwd } = git ?? { verb: command.program, args: command.words.slice(1), cwd: command.cwd };
  return READERS.get(verb)?.(args, (words) => words.flatMap((word) => pathsNamed(word, cwd))) ?? [];
}

/** With its glob expanded. */
function pathsNamed(word: string, cwd: string | null): string[] {
  const path = word && spelledFrom(cwd, word);
  if (!path) return [];
  const wildcard = word.search(/[*?[]/);
  if (wildcard < 0 || existsSync(path)) return [path];
  const split = path.lastIndexOf("/", path.length - word.length + wildcard) + 1;
  const folder = followPath(path.slice(0, split));
  const matches = isFolder(folder)
    ? [...new Bun.Glob(path.slice(split)).scanSync({ cwd: folder, onlyFiles: false })]
    : [];
  return matches.length > 0 ? matches.map((match) => `${folder}/${match}`) : [path];
}

function operands(args: string[], valued = ""): string[] {
  return splitArguments(args, valued.split(" ")).operands;
}

function into(path: string): Write {
  return { path: followPath(path) };
}

function removal(path: string): Write {
  const removed = followPath(path, "keep");
  return { path: removed, tree: removed };
}

/** The first operand is the script, unless an option gave it. BSD sed takes its backup suffix as a word of its own. */
function inPlace(flag: RegExp, scriptOptions: string): Reader {
  return (args, paths) => {
    const at = args.findIndex((word) => flag.test(word));
    if (at < 0) return [];
    const hasSuffix = at + 2 < args.length && /^(|\.\w+)$/.test(args[at + 1] ?? "");
    const split = splitArguments(args.toSpliced(at, hasSuffix ? 2 : 1), scriptOptions.split(" "));
    return paths(split.operands.slice(hasOption(split, ...scriptOptions.split(" ")) ? 0 : 1)).map(into);
  };
}

/** `cp a b`, `cp a b folder` and `cp -t folder a b`, and their like. */
function transfer(kind: "copy" | "move" | "link", valued: string): Reader {
  return (args, paths) => {
    const split = splitArguments(args, ["-t", "--target-directory", ...valued.split(" ")]);
    const [folder] = optionValues(split, "-t", "--target-directory");
    const words = folder === undefined ? split.operands : [...split.operands, folder];
    // With one operand, ln links into the current folder.
    if (words.length === 1 && kind === "link") words.push(".");
    if (words.length < 2) return [];
    const sources = paths(words.slice(0, -1));
    const removals = kind === "move" ? sources.map(removal) : [];
    const [target] = paths(words.slice(-1));
    if (target === undefined) return removals;
    const asFile = hasOption(split, "-T", "--no-target-directory") || (kind === "link" && hasOption(split, "-n", "-h"));
    const intoFolder = !asFile && (folder !== undefined || target.endsWith("/") || isFolder(followPath(target)));
    const arrival = (source: string): Write => ({
      path: followPath(intoFolder ? `${target}/${basename(source)}` : target, kind === "copy" ? "follow" : "keep"),
      tree: kind === "link" ? undefined : followPath(source, "keep"),
    });
    // A source known only at run time still lands on the target.
    return [...removals, ...(sources.length > 0 ? sources : [`${dirname(target)}/*`]).map(arrival)];
  };
}
