// `ssh host command` reads no profile, so it lacks the PATH and the keys that an agent, a set-up script or a check needs.
import { existsSync } from "node:fs";
import { run } from "../platform/process.ts";

const MARK = "coppice-environment\n";

/**
 * These say where Coppice and tmux keep things. Some commands skip the login, and must find the same tasks.
 * A profile that sets one is told of, since a person who logs in would see other tasks.
 */
const PLACES = /^(WT_HOME|XDG_(STATE|CONFIG|DATA)_HOME|TMUX_TMPDIR)$/;

/** These describe this process, or are recorded in the settings by an install. */
const OWN = /^(HOME|PWD|OLDPWD|SHLVL|_|TERM|TMUX|TMUX_PANE|WT_HOST|WT_REPOS_DIR|CMUX_.*)$/;

/** Gives this process the variables that the user has after logging in. Returns remarks. */
export async function adoptLoginEnvironment(): Promise<string[]> {
  const { SHELL = "", PATH = "" } = process.env;
  // csh reads its start-up file for every command, and the others do not take these flags.
  if (!/\/(sh|ash|dash|ksh|bash|zsh|fish)$/.test(SHELL) || !existsSync(SHELL)) return [];
  // Installers write to .bashrc, which most systems end early unless interactive. But one may also `exec tmux` then.
  const login = (await askShell([SHELL, "-l", "-i"])) ?? (await askShell([SHELL, "-l"]));
  if (!login) return [`${SHELL} -l ran no command, so your profile's PATH and keys are missing. Check your profile.`];
  const moved = [...login].filter(([name, value]) => PLACES.test(name) && !isInUse(name, value));
  for (const [name, value] of login) if (!PLACES.test(name) && !OWN.test(name)) process.env[name] = value;
  process.env.PATH = [...new Set(`${login.get("PATH") ?? ""}:${PATH}`.split(":").filter(Boolean))].join(":");
  return moved.map(
    ([name]) => `${name} is set only for logins, so it is ignored. Set it where "ssh <host> env" shows it.`,
  );
}

/** What `env -0` printed after the mark. Null when the shell never got that far. */
export function parseEnvironment(output: string): Map<string, string> | null {
  const start = output.indexOf(MARK);
  if (start < 0) return null;
  const entries = output
    .slice(start + MARK.length)
    .split("\0")
    .slice(0, -1);
  const pairs = entries.flatMap((entry): [string, string][] => {
    const split = entry.indexOf("=");
    return split > 0 ? [[entry.slice(0, split), entry.slice(split + 1)]] : [];
  });
  return pairs.length > 0 ? new Map(pairs) : null;
}

async function askShell(shell: string[]): Promise<Map<string, string> | null> {
  const script = `echo ${MARK.trim()}; exec /usr/bin/env -0`;
  return parseEnvironment((await run([...shell, "-c", script], { cwd: "/", timeoutMs: 10_000 })).stdout);
}

/** Many profiles spell out the XDG folders' defaults. */
function isInUse(name: string, value: string): boolean {
  const usual = { XDG_STATE_HOME: ".local/state", XDG_CONFIG_HOME: ".config", XDG_DATA_HOME: ".local/share" }[name];
  return value === (process.env[name] ?? (usual && `${process.env.HOME}/${usual}`));
}
