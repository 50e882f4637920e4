// git, which Coppice needs, and the optional tmux and gh.
import { gitVersion, tryGit } from "../../git/git.ts";
import { findProgram, lastLine, run } from "../../platform/process.ts";
import { absent, type DoctorFinding, failure, ok, warning } from "./finding.ts";

const OLDEST_GIT = "2.34";
const OLDEST_TMUX = "3.2";
export const PROGRAM_TIMEOUT_MS = 30_000;

export async function checkGit(): Promise<DoctorFinding[]> {
  if (!findProgram("git")) return [failure("git", "not installed", installCommand("git"))];
  const version = await gitVersion();
  if (isBefore(version, OLDEST_GIT))
    return [failure("git", `${version} is older than ${OLDEST_GIT}`, installCommand("git"))];
  if ((await tryGit(process.cwd(), ["var", "GIT_COMMITTER_IDENT"])).code === 0) return [ok("git", version)];
  const repair = 'git config --global user.name "<name>"; git config --global user.email "<address>"';
  return [warning("git", `${version} does not know who you are, so nobody can commit`, repair)];
}

export async function checkTmux(): Promise<DoctorFinding[]> {
  if (!findProgram("tmux")) return [absent("tmux", "not installed; teams need it, and so do rows outside cmux")];
  const { code, stdout, stderr } = await run(["tmux", "-V"]);
  if (code !== 0) return [failure("tmux", `does not start: ${lastLine(stderr)}`, installCommand("tmux"))];
  const version = versionIn(stdout);
  return isBefore(version, OLDEST_TMUX)
    ? [failure("tmux", `${version} is older than ${OLDEST_TMUX}`, installCommand("tmux"))]
    : [ok("tmux", version)];
}

export async function checkGh(): Promise<DoctorFinding[]> {
  if (!findProgram("gh")) return [absent("gh", "not installed; only pull requests need it")];
  const [{ code, stdout, stderr }, login] = await Promise.all([
    run(["gh", "--version"]),
    run(["gh", "auth", "status"], { timeoutMs: PROGRAM_TIMEOUT_MS }),
  ]);
  if (code !== 0) return [failure("gh", `does not start: ${lastLine(stderr)}`, installCommand("gh"))];
  const version = versionIn(stdout);
  return login.code === 0
    ? [ok("gh", `${version}, logged in`)]
    : [warning("gh", `${version} is not logged in, or cannot reach GitHub`, "gh auth login")];
}

/** A build with no number, such as "tmux master", keeps its own words. */
export function versionIn(output: string): string {
  return /\d+\.\d+[\w.]*/.exec(output)?.[0] ?? lastLine(output);
}

function isBefore(version: string, oldest: string): boolean {
  return version.localeCompare(oldest, "en", { numeric: true }) < 0;
}

function installCommand(name: string): string {
  if (process.platform === "darwin") return `brew install ${name}`;
  const manager = ["dnf install", "apk add", "pacman -S", "zypper install"].find((line) =>
    findProgram(line.replace(/ .*/, "")),
  );
  return `sudo ${manager ?? "apt-get install"} ${name}`;
}
