// Starts a window, and returns only once it runs, has the caller's environment, and will stay with nobody attached.

import { failed } from "../../platform/errors.ts";
import { existsSync } from "../../platform/lazy-fs.ts";
import { toolPath } from "../../platform/paths.ts";
import { lastLine } from "../../platform/process.ts";
import { SYSTEM } from "../../platform/system/index.ts";
import { apartFromCaller } from "../../runtimes/caller.ts";
import { BUILT_IN } from "../../runtimes/runtimes.ts";
import { vmSessionEnvironment } from "../cmux/vm-session.ts";
import { withHandover } from "../handover.ts";
import { rowSettings } from "../settings.ts";
import { tmuxFolder, tmuxLiteral, tryTmux, tryTmuxSequence } from "./cli.ts";

export type NewWindow = {
  session: string;
  /** `front` and `back` are in a session that exists. */
  place: "new-session" | "front" | "back";
  name: string;
  path: string;
  /** With several words tmux starts the command itself, so no shell reads them. */
  command: string[];
};

/** So that a window which the person adds finds the same tasks and logins. These are arguments: none is a secret. */
const FOR_LATER_WINDOWS = [
  ...["PATH", "WT_HOME", "WT_HOST", "WT_REPOS_DIR", "WT_AGENT", "XDG_STATE_HOME", "XDG_CONFIG_HOME"],
  ...[...BUILT_IN.values()].map(({ home }) => home.variable),
];
const START_MS = 15_000;

/** The trap lets sh outlive a Ctrl-C. An account for services has a shell that would end the row at once. */
const THEN_A_SHELL = `trap : INT; "$@"
case $SHELL in */false | */nologin) SHELL=/bin/sh ;; *) command -v "$SHELL" >/dev/null || SHELL=/bin/sh ;; esac
exec "$SHELL" -l`;

/** A window's command that runs `command` and then a shell. */
export function thenShell(command: string[]): string[] {
  // On a VM the caller is usually `ssh host command`, which has read no profile: an agent would lack its keys.
  const login = command.length > 0 && rowSettings().host ? [toolPath("wt"), "remote", "logged-in", "--"] : [];
  return ["/bin/sh", "-c", THEN_A_SHELL, "sh", ...login, ...command];
}

/** Returns the window's id. */
export function startWindow(window: NewWindow): Promise<string> {
  const added = vmSessionEnvironment();
  return withHandover(window.command, { added }, async (command, script) => {
    const id = await create({ ...window, command }, added);
    for (const deadline = Date.now() + START_MS; existsSync(script) && Date.now() < deadline; ) await Bun.sleep(2);
    // A pane that remained after its shell would pass for an open row.
    const { stdout } = await tryTmuxSequence([
      ["set-option", "-w", "-t", id, "remain-on-exit", "off"],
      ["display-message", "-p", "-t", id, "#{pane_dead} #{session_name}"],
    ]);
    if (stdout === `0 ${window.session}\n` && !existsSync(script)) return id;
    await tryTmux(["kill-window", "-t", id]);
    throw failed("tmux-failed", `tmux did not keep ${window.session} open.`, "Check the hooks in your tmux.conf.");
  });
}

async function create(window: NewWindow, added: Record<string, string>): Promise<string> {
  if (SYSTEM.endsAllChildren() && (await tryTmux(["list-sessions"])).code !== 0) {
    const message = "A tmux server that started in this sandbox would end with the command.";
    throw failed("tmux-failed", message, "Run this outside the sandbox.");
  }
  // A server that starts here keeps this environment for every session.
  const options = { cwd: "/", env: apartFromCaller() };
  const commands = commandsFor(window, added);
  let result = await tryTmuxSequence(commands, options);
  // A server whose last session has just ended still takes a connection, and then drops it.
  if (result.stdout === "" && result.stderr.includes("server exited"))
    result = await tryTmuxSequence(commands, options);
  const id = /^@\d+$/m.exec(result.stdout)?.[0];
  if (id && result.code === 0) return id;
  if (id) await tryTmux(["kill-window", "-t", id]);
  throw failed("tmux-failed", `tmux opened no window: ${lastLine(result.stderr)}`, "Coppice needs tmux 3.2 or later.");
}

function commandsFor({ session, place, name, path, command }: NewWindow, added: Record<string, string>): string[][] {
  const target = ["-t", `=${session}:`];
  const pane = ["-P", "-F", "#{window_id}", "-n", tmuxLiteral(name), "-c", tmuxFolder(path), "--", ...command];
  if (place !== "new-session") return [["new-window", ...(place === "back" ? ["-d"] : []), ...target, ...pane]];
  const callers = { ...process.env, ...apartFromCaller() };
  const variables = [...FOR_LATER_WINDOWS.map((variable) => [variable, callers[variable]]), ...Object.entries(added)];
  return [
    ["new-session", "-d", "-s", tmuxLiteral(session), ...pane],
    // In the same call, since either would end the session as this client leaves.
    ["set-option", "-s", "exit-unattached", "off"],
    ["set-option", ...target, "destroy-unattached", "off"],
    ...variables.map(([variable = "", value]) => [
      "set-environment",
      ...target,
      ...(value === undefined ? ["-r", variable] : [variable, value]),
    ]),
  ];
}
