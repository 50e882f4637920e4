// On a host: the terminals that show a session.

import { findProgram, run } from "../../platform/process.ts";
import { adoptRow } from "../cmux/vm-session.ts";
import type { Row } from "../rows.ts";
import { tryTmux } from "./cli.ts";

/** Attaches this terminal, and no other. Returns tmux's exit code. */
export async function attachAlone({ id }: Row): Promise<number> {
  await adoptRow(id);
  // A profile may have put this login inside another session.
  const env = { TMUX: undefined, TERM: await knownTerminal() };
  const { runAttached } = await import("../../platform/attached.ts");
  return runAttached(["tmux", "-u", "attach-session", "-d", "-t", `=${id}`], { env, cwd: "/" });
}

export async function hasViewer(session: Row): Promise<boolean> {
  return (await tryTmux(["list-clients", "-t", `=${session.id}`])).stdout.trim() !== "";
}

/** tmux refuses a terminal that the host has no description of, as most have none of cmux's xterm-ghostty. */
async function knownTerminal(): Promise<string | undefined> {
  const known = findProgram("tput") && (await run(["tput", "longname"])).code === 0;
  return known ? process.env.TERM : "xterm-256color";
}
