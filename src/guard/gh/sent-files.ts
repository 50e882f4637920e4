// The files whose content a gh command sends to GitHub. Only the repository's and temporary ones may go.
import { statSync } from "node:fs";
import { dirname } from "node:path";
import { locate } from "../../git/repo.ts";
import { readText } from "../../platform/files.ts";
import { isWithin, realPath } from "../../platform/paths.ts";
import { isKnown, pathFrom, type ShellCommand, UNKNOWN } from "../../shell-syntax/command.ts";
import type { Finding } from "../rules.ts";
import type { Surroundings } from "../surroundings.ts";

/** `file` is as written in the command; `-` is its input. */
export function checkSentFile(file: string, command: ShellCommand, surroundings: Surroundings): Finding[] {
  if (isInput(file) && command.input !== UNKNOWN) return [];
  const path = pathOf(file, command);
  if (path !== null && maySend(realPath(path), surroundings)) return [];
  const what = isInput(file) ? "input that the line does not show" : `${file}, which is not a regular file`;
  return [{ rule: "body_file", does: `sends ${what}${isInput(file) ? "" : " in the repository or a temp folder"}` }];
}

/** What the file will hold when the command runs; `UNKNOWN` when that cannot be told. */
export function sentText(file: string, command: ShellCommand, surroundings: Surroundings): string {
  if (isInput(file) && command.input !== UNKNOWN) return command.input;
  const path = pathOf(file, command);
  if (path === null) return UNKNOWN;
  return (
    surroundings.written.get(path) ?? (statSync(path, { throwIfNoEntry: false })?.isFile() ? readText(path) : UNKNOWN)
  );
}

function isInput(file: string): boolean {
  return file === "-" || file === "/dev/stdin";
}

/** A file that `mktemp` made has a known folder and an unknown name, which is enough. */
function pathOf(file: string, { cwd, redirects }: ShellCommand): string | null {
  if (isInput(file)) return redirects.findLast(({ writes }) => !writes)?.path ?? null;
  return file.startsWith("/") && isKnown(dirname(file)) ? file : pathFrom(cwd, file);
}

function maySend(path: string, surroundings: Surroundings): boolean {
  if (!(statSync(path, { throwIfNoEntry: false })?.isFile() ?? surroundings.hasRunCommands)) return false;
  const tempFolders = [process.env.TMPDIR || "/tmp", "/tmp", "/var/tmp"];
  if (tempFolders.some((folder) => isWithin(path, realPath(folder)))) return true;
  const holder = locate(dirname(path));
  return !!holder?.worktree && holder.repo.commonDir === surroundings.repo?.commonDir;
}
