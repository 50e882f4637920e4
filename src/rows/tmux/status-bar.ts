// A line in the status bar, which takes no key and changes no pane.

import type { RunOptions } from "../../platform/process.ts";
import { tmuxLiteral, tryTmux } from "./cli.ts";
import type { Pane } from "./panes.ts";

type Client = { name: string; session: string; pane: string };

/** To everyone who is looking at the pane's session, or else to whoever is there. False when nobody was shown it. */
export async function displayOn(pane: Pane, text: string): Promise<boolean> {
  const all = await listClients();
  const looking = all.filter(({ session }) => session === pane.session);
  return display(text, looking.length > 0 ? looking : all);
}

export async function displayEverywhere(text: string, options: RunOptions): Promise<void> {
  await display(text, await listClients(options), options);
}

async function listClients(options?: RunOptions): Promise<Client[]> {
  const { stdout } = await tryTmux(["list-clients", "-F", "#{session_id} #{pane_id} #{client_name}"], options);
  return [...stdout.matchAll(/^(\S+) (\S+) (.+)$/gm)].map(([, session = "", pane = "", name = ""]) => ({
    name,
    session,
    pane,
  }));
}

async function display(text: string, clients: Client[], options?: RunOptions): Promise<boolean> {
  // tmux reads `%` as strftime does.
  const message = ["-d", "8000", "--", tmuxLiteral(text).replaceAll("%", "%%")];
  const show = async ({ name, pane }: Client): Promise<boolean> => {
    if ((await tryTmux(["display-message", `-c${name}`, ...message], options)).code === 0) return true;
    // Before 3.3 no client can be named. tmux then takes the latest in the session of the pane that it is called from.
    return (await tryTmux(["display-message", ...message], { ...options, env: { TMUX_PANE: pane } })).code === 0;
  };
  return (await Promise.all(clients.map(show))).includes(true);
}
