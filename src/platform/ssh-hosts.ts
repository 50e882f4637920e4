// Which hosts an ssh config names. What a name resolves to is for `ssh -G` to say.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import SSHConfig, { LineType } from "ssh-config";
import { failed } from "./errors.ts";
import { readRaw } from "./files.ts";
import { expandTilde, homeDir, realPath, withTilde } from "./paths.ts";

/** A name written out in full: no wildcard, no negation. Only a `host` line makes it an alias. */
export type NamedHost = { name: string; keyword: "host" | "match"; file: string; line: number };

export function userSshConfig(): string {
  return join(homeDir(), ".ssh/config");
}

/** Every name on a `Host` or `Match` line, in order, following `Include`. None when the file is absent. */
export function namedHosts(file: string, seen = new Set<string>()): NamedHost[] {
  if (seen.has(realPath(file))) return [];
  seen.add(realPath(file));
  // Line by line, because the library rejects quoting in other directives that ssh accepts.
  return (readRaw(file) ?? "").split("\n").flatMap((text, index) => {
    const keyword = /^\s*(host|match|include)[\s=]/i.exec(text)?.[1]?.toLowerCase();
    if (!keyword) return [];
    const line = index + 1;
    const words = argumentsOf(text, `${withTilde(file)}, line ${line}`);
    if (keyword === "include") return words.flatMap(includedFiles).flatMap((included) => namedHosts(included, seen));
    return (keyword === "host" ? words : matchedHosts(words))
      .filter((name) => !/[*?!]/.test(name))
      .map((name): NamedHost => ({ name, keyword: keyword === "host" ? "host" : "match", file, line }));
  });
}

/** The file, and all that it includes. */
export function sshConfigFiles(file: string): string[] {
  const files = new Set([realPath(file)]);
  for (const each of files) {
    for (const [index, text] of (readRaw(each) ?? "").split("\n").entries()) {
      const patterns = /^\s*include[\s=]/i.test(text) ? argumentsOf(text, `${withTilde(each)}, line ${index + 1}`) : [];
      for (const included of patterns.flatMap(includedFiles)) files.add(realPath(included));
    }
  }
  return [...files];
}

function argumentsOf(text: string, place: string): string[] {
  try {
    const [line] = SSHConfig.parse(text);
    const value = line?.type === LineType.DIRECTIVE ? line.value : [];
    return typeof value === "string" ? [value] : value.map(({ val }) => val);
  } catch (error) {
    throw failed("bad-ssh-config", `${place}: a value or a closing quote is missing.`, "Correct that line.", error);
  }
}

function matchedHosts(criteria: string[]): string[] {
  return criteria.flatMap((word, index) =>
    /^(original)?host$/i.test(criteria[index - 1] ?? "") ? word.split(",") : [],
  );
}

/** A relative pattern starts at ~/.ssh, wherever the including file is. */
function includedFiles(pattern: string): string[] {
  const path = resolve(dirname(userSshConfig()), expandTilde(pattern));
  const wildcard = path.search(/[*?[]/);
  if (wildcard < 0) return [path];
  const cwd = path.slice(0, path.lastIndexOf("/", wildcard) + 1);
  if (!existsSync(cwd)) return [];
  const glob = new Bun.Glob(path.slice(cwd.length));
  return [...glob.scanSync({ cwd, absolute: true, onlyFiles: false, followSymlinks: true })].sort();
}
