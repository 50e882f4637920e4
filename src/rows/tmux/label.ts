// Shows a session's binding and state on the tmux window that holds its pane.

import { run } from "../../platform/process.ts";
import type { RowLabel, ShowLabel } from "../rows.ts";
import { exactFormat, exactValue, tmuxLiteral, tryTmux } from "./cli.ts";

/** A hook waits for these calls, and the agent for the hook. */
const BRIEFLY = { timeoutMs: 2000 };
const FORMATS = ["window-status-format", "window-status-current-format"];

export const showTmuxLabel: ShowLabel = async (pane, { title, state }, changed) => {
  if (changed.state) await showTmuxState(pane, state);
  if (changed.title) await showTmuxTitle(pane, title);
};

/**
 * Sets the window's option `@wt_state`, and appends it to the person's own format in the status bar. The window's
 * name stays, since it is how others address the window. Null undoes all of it.
 */
async function showTmuxState(pane: string, state: RowLabel["state"]): Promise<void> {
  const set = (flags: string, ...words: string[]): string[] => ["set-option", flags, "-t", pane, ...words, ";"];
  const formats = FORMATS.flatMap((format) => [
    ...set("-wu", format),
    ...(state ? set("-wF", format, `#{${format}} (${state})`) : []),
  ]);
  await run(["tmux", ...formats, ...(state ? set("-w", "@wt_state", state) : set("-wu", "@wt_state"))], BRIEFLY);
}

/** Names the window after a task. Null gives it back the name it had, or its automatic one. */
async function showTmuxTitle(pane: string, title: string | null): Promise<void> {
  const onWindow = (command: string[], ...words: string[]) =>
    tryTmux([...command, "-t", pane, "--", ...words], BRIEFLY);
  if (title !== null) {
    // The leading "=" tells a saved automatic name from none saved.
    await onWindow(["set-option", "-wqoF"], "@wt_name", "=#{?automatic-rename,,#{window_name}}");
    await onWindow(["rename-window"], tmuxLiteral(title));
    return;
  }
  const saved = exactValue(
    (await onWindow(["display-message", "-p"], exactFormat("@wt_name"))).stdout.replace(/\n$/, ""),
  );
  if (saved === "") return;
  if (saved === "=") await onWindow(["set-option", "-wu"], "automatic-rename");
  else await onWindow(["rename-window"], tmuxLiteral(saved.slice(1)));
  await onWindow(["set-option", "-wu"], "@wt_name");
}
