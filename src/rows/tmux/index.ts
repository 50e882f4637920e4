// What only tmux does, for the features that are tmux's by nature: a team's windows, and the sessions on a host.
export { findPane, foregroundPrograms, type Pane } from "./panes.ts";
export { revealPane, sessionsOfName, tmuxRows } from "./rows.ts";
export { displayEverywhere, displayOn } from "./status-bar.ts";
export { attachAlone, hasViewer } from "./viewers.ts";
export { closeWindow, openWindow, ownWindow, windowNames } from "./windows.ts";
