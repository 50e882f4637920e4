// A line in the status bar, which takes no key and changes no pane.

import type { RunOptions } from "../../platform/process.ts";
import { tmux, tmuxLiteral, tryTmux } from "./cli.ts";
import type { Pane } from "./panes.ts";

/** To everyone who is looking at the pane's session, or else to whoever is there. */
export async function displayOn(pane: Pane, text: string): Promise<void> {
  const clients = (await tmux(["list-clients", "-t", pane.session, "-F", "#{client_name}"])).split("\n");
  for (const client of clients) await display(text, [...(client ? [`-c${client}`] : []), "-t", pane.id]);
}

export async function displayEverywhere(text: string, options: RunOptions): Promise<void> {
  const clients = (await tryTmux(["list-clients", "-F", "#{client_name}"], options)).stdout.split("\n").filter(Boolean);
  await Promise.all(clients.map((client) => display(text, ["-c", client], options)));
}

/** tmux reads `%` as strftime does. */
async function display(text: string, where: string[], options?: RunOptions): Promise<void> {
  await tryTmux(["display-message", "-d", "8000", ...where, "--", tmuxLiteral(text).replaceAll("%", "%%")], options);
}
