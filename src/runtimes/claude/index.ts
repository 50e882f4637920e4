import { addDirs, promptArgument, withModel } from "../common/arguments.ts";
import { readPromptBox } from "../common/prompt-box.ts";
import type { Runtime } from "../runtime.ts";
import {
  claudeHome,
  isBusyBetweenTurns,
  moveTranscript,
  placeTranscript,
  readOwnState,
  transcriptOf,
} from "./files.ts";
import { claudeHeadless } from "./headless.ts";
import { claudePlugin } from "./plugin.ts";
import { readClaudeEntries, subagentTranscripts } from "./transcript.ts";

export const runtime: Runtime = {
  title: "Claude Code",
  // Its own installer names the file after its version.
  processName: /^(claude(-code|\.exe)?|\d+\.\d+\.\d+)$/,
  home: claudeHome,
  interactive: {
    start(launch) {
      const session = crypto.randomUUID();
      const args = [...withModel(launch), ...addDirs(launch.readable), `--session-id=${session}`];
      return { session, args: [...args, ...promptArgument(launch.prompt)] };
    },
    resume: (session, launch) => [...withModel(launch), ...addDirs(launch.readable), `--resume=${session}`],
    instruct: (text, args) =>
      args.some((word) => word.startsWith("--append-system-prompt")) ? null : [`--append-system-prompt=${text}`],
    findSession: (_cwd, _since, known) => (known !== null && transcriptOf(known) ? known : null),
  },
  headless: claudeHeadless,
  plugin: claudePlugin,
  loginStatus: ["auth", "status"],
  // Claude reads every file in rules/, beside the user's CLAUDE.md.
  conventionsFile: "rules/coppice.md",
  statusLineFile: "settings.json",
  caller: {
    ofShell() {
      const id = process.env.CLAUDE_CODE_SESSION_ID;
      return id ? { id, isSubagent: false } : null;
    },
  },
  ownState: readOwnState,
  isBusyBetweenTurns,
  screen: { read: (screen) => readPromptBox(screen, { marker: /^❯(?:\s|$)/ }), showsBusy: true },
  transcript: {
    locate: transcriptOf,
    readLine: readClaudeEntries,
    subagents: subagentTranscripts,
    place: placeTranscript,
    move: moveTranscript,
  },
};
