// A team's windows, which share one session.
import type { Repo } from "../../git/repo.ts";
import { findProgram } from "../../platform/process.ts";
import { tmux, tmuxLiteral, tryTmux } from "./cli.ts";
import { paneArguments } from "./rows.ts";

/** Marks the windows that `wt team up` opened with the root of their repo: only those are ever closed. */
const OWNER_OPTION = "@coppice-team";

/** The id of the window that `wt team up` opened under this name, in any session. */
export async function ownWindow(repo: Repo, name: string): Promise<string | undefined> {
  if (!findProgram("tmux")) return undefined;
  const { stdout } = await tryTmux(["list-windows", "-a", "-F", `#{window_id} #{window_name} #{${OWNER_OPTION}}`]);
  return stdout
    .split("\n")
    .find((line) => line.replace(/^\S+ /, "") === `${name} ${repo.root}`)
    ?.split(" ")[0];
}

/** Null when there is no such session. */
export async function windowNames(session: string): Promise<string[] | null> {
  const { code, stdout } = await tryTmux(["list-windows", "-t", `=${session}:`, "-F", "#{window_name}"]);
  return code === 0 ? stdout.split("\n") : null;
}

export async function openWindow(
  repo: Repo,
  session: string,
  place: { name: string; path: string },
  command: string[],
): Promise<void> {
  const where = (await windowNames(session))
    ? ["new-window", "-t", `=${session}:`]
    : ["new-session", "-s", tmuxLiteral(session)];
  const id = await tmux([...where, "-d", "-P", "-F", "#{window_id}", ...paneArguments(place, command)], { cwd: "/" });
  await tryTmux(["set-option", "-w", "-t", id, OWNER_OPTION, repo.root]);
}

export async function closeWindow(repo: Repo, name: string): Promise<void> {
  const window = await ownWindow(repo, name);
  if (window) await tryTmux(["kill-window", "-t", window]);
}
