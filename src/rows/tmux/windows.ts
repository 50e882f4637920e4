// A team's windows, which share one session.
import type { Repo } from "../../git/repo.ts";
import { findProgram } from "../../platform/process.ts";
import { exactFormat, exactValue, tryTmux } from "./cli.ts";
import { startWindow, thenShell } from "./start.ts";

/** Marks the windows that `wt team up` opened with the root of their repo: only those are ever closed. */
const OWNER_OPTION = "@coppice-team";

/** The id of the window that `wt team up` opened under this name, in any session. */
export async function ownWindow(repo: Repo, name: string): Promise<string | undefined> {
  if (!findProgram("tmux")) return undefined;
  const { stdout } = await tryTmux([
    "list-windows",
    "-a",
    "-F",
    `#{window_id} #{window_name} ${exactFormat(OWNER_OPTION)}`,
  ]);
  return stdout
    .split("\n")
    .find((line) => exactValue(line.replace(/^\S+ /, "")) === `${name} ${repo.root}`)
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
  { name, path }: { name: string; path: string },
  command: string[],
): Promise<void> {
  const place = (await windowNames(session)) ? "back" : "new-session";
  const id = await startWindow({ session, place, name, path, command: thenShell(command) });
  await tryTmux(["set-option", "-w", "-t", id, OWNER_OPTION, repo.root]);
}

export async function closeWindow(repo: Repo, name: string): Promise<void> {
  const window = await ownWindow(repo, name);
  if (window) await tryTmux(["kill-window", "-t", window]);
}
