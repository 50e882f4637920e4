// Coppice's own files, and the settings that the user wrote for it.
import { basename } from "node:path";
import { locate } from "../../git/repo.ts";
import { landingSettings } from "../../landing/settings.ts";
import { withTilde } from "../../platform/paths.ts";
import { listSome } from "../../platform/text.ts";
import { rowSettings } from "../../rows/settings.ts";
import { userSettingsPath } from "../../settings/settings.ts";
import { taskSettings } from "../../tasks/settings.ts";
import { presentAt } from "../install/files.ts";
import { AS_BEFORE, installFiles } from "../install/install.ts";
import { pathAdvice } from "../install/path-advice.ts";
import { type Receipt, readReceipt } from "../install/receipt.ts";
import { binDir, isRunningInstalled, TOOLS } from "../layout.ts";
import { absent, type DoctorFinding, FIX, failure, ok, warning } from "./finding.ts";

export async function checkInstall(): Promise<DoctorFinding[]> {
  const receipt = readReceipt();
  if (!receipt || !isRunningInstalled()) return [absent("install", `this wt runs from ${withTilde(process.execPath)}`)];
  const path = pathAdvice().map(({ problem, repair }) => warning("PATH", problem, repair.replace(/^Run: /, "")));
  return [checkFiles(receipt), ...(await checkDotfiles()), ...path];
}

export function checkSettings(): DoctorFinding[] {
  const repo = locate(process.cwd())?.repo;
  taskSettings(repo);
  rowSettings();
  if (repo) landingSettings(repo);
  return [ok("settings", `${withTilde(userSettingsPath())}${repo ? " and this repository's" : ""}`)];
}

/** A dotfile may have been edited; a binary may not. */
function checkFiles({ files, version, origin }: Receipt): DoctorFinding {
  const isBinary = (path: string): boolean => TOOLS.some((tool) => path === binDir(tool));
  const damaged = Object.keys(files).filter((path) =>
    isBinary(path) ? presentAt(path) !== files[path] : presentAt(path) === null,
  );
  if (damaged.length === 0) return ok("install", `Coppice ${version} in ${withTilde(binDir())}`);
  const repair = origin ? "wt update --force" : "Install again, the way you did before.";
  return failure("install", `missing or changed: ${listSome(damaged.map((path) => basename(path)))}`, repair);
}

/** What installing again would put right. With no flag, that moves no file of the user's. */
async function checkDotfiles(): Promise<DoctorFinding[]> {
  const { changes, problems } = await installFiles(AS_BEFORE, true);
  const findings = problems.map((problem) => failure("dotfiles", problem, "Correct that file, then run: wt install"));
  if (changes.length === 0) return findings;
  const paths = listSome([...new Set(changes.map(({ path }) => withTilde(path)))]);
  const reinstall = async (): Promise<string> => {
    await installFiles(AS_BEFORE, false);
    return `Set up ${paths} again.`;
  };
  return [...findings, warning("dotfiles", `not as installed: ${paths}`, FIX, reinstall)];
}
