// Says something to the agent in a recipient's pane without ever disturbing what is on it.

import type { Session } from "../../model/sessions.ts";
import type { Pane } from "../../rows/tmux/index.ts";
import { foregroundPrograms, paneIo } from "../../rows/tmux/index.ts";
import type { Prompt } from "../../runtimes/runtime.ts";
import { AGENT_NAMES } from "../../runtimes/runtime.ts";
import { RUNTIMES, readPrompt } from "../../runtimes/runtimes.ts";

/** Codex takes an Enter that follows text within about 120 ms as part of a paste. */
const PASTE_PAUSE_MS = 250;
const SUBMIT_ATTEMPTS = 12;

/** Why no key may be sent to the pane now; null when an idle agent shows an empty prompt there. */
export async function whyNotIdle(pane: Pane, openSessions: Session[]): Promise<string | null> {
  const sessions = openSessions.filter((session) => session.pane === pane.id);
  const occupied = sessions.find(({ state }) => state !== "idle");
  if (occupied) return `its agent is ${occupied.state}`;
  if (sessions.length === 0 && !(await runsAgent(pane))) return "no agent is known to be in its pane";
  const prompt = await promptIn(pane);
  if (!prompt) return "its pane shows no prompt";
  if (prompt.busy) return "its agent is working";
  return prompt.empty ? null : "something is typed at its prompt";
}

/** Types one line, then presses Enter only while the box holds just that line. True once the agent has taken it. */
export async function submitTo(pane: Pane, line: string): Promise<boolean> {
  await paneIo.paste(pane.id, line);
  const squeezed = (text: string): string => text.replace(/\s/g, "");
  let pressed = false;
  for (let attempt = 0; attempt < SUBMIT_ATTEMPTS; attempt++) {
    await Bun.sleep(PASTE_PAUSE_MS);
    const prompt = await promptIn(pane);
    if (prompt && squeezed(prompt.draft) === squeezed(line)) {
      // An agent that is slow to redraw after the first Enter gets time before the next.
      if (!pressed || attempt % 4 === 0) await paneIo.press(pane.id, "enter");
      pressed = true;
    } else if (pressed) return true;
  }
  return false;
}

async function promptIn({ id }: Pane): Promise<Prompt | null> {
  const screen = await paneIo.capture(id);
  return screen && readPrompt(screen);
}

/** For an agent with no hooks, or one that runs none before its first prompt. */
async function runsAgent(pane: Pane): Promise<boolean> {
  const programs = (await foregroundPrograms(pane)).map((program) => /^\w*/.exec(program)?.[0]);
  return AGENT_NAMES.some((name) => RUNTIMES[name].screen?.showsBusy && programs.includes(name));
}
