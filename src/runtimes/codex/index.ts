import { join } from "node:path";
import * as v from "valibot";
import { readTextIfExists } from "../../platform/files.ts";
import { validate } from "../../platform/validate.ts";
import { promptArgument, withModel } from "../common/arguments.ts";
import { readPromptBox } from "../common/prompt-box.ts";
import type { CallerId, Launch, Runtime } from "../runtime.ts";
import { beganAtTerminal, codexHome, idOf, listRollouts, placeRollout, rolloutOf } from "./files.ts";
import { codexHeadless } from "./headless.ts";
import { codexPlugin } from "./plugin.ts";
import { readCodexEntries } from "./transcript.ts";
import { writableArguments } from "./writable.ts";

/** Codex names the caller's thread and, where that is a subagent's, the session above it. */
const CallIds = v.object({ sessionId: v.optional(v.string()), threadId: v.optional(v.string()) });

export const runtime: Runtime = {
  title: "Codex",
  processName: /^codex(-code|-(aarch64|x86_64)-.*)?$/,
  home: codexHome,
  interactive: {
    start: (launch) => ({ session: null, args: [...terminalArguments(launch), ...promptArgument(launch.prompt)] }),
    resume: (session, launch) => ["resume", ...terminalArguments(launch), ...inFolder(launch), "--", session],
    instruct(text, args) {
      const own = [...args, readTextIfExists(join(codexHome.folder(), "config.toml")) ?? ""];
      if (own.some((source) => source.includes("developer_instructions"))) return null;
      return [`--config=developer_instructions=${JSON.stringify(text)}`];
    },
    findSession(cwd, since, known) {
      const rollouts = listRollouts();
      if (known && rollouts.some((path) => path.endsWith(`${known}.jsonl`))) return known;
      const recent = rollouts.filter((path) => Bun.file(path).lastModified >= since.getTime());
      return idOf(recent.find((path) => beganAtTerminal(path, cwd, since)));
    },
    queue: (session, text) => ["queue", `--thread=${session}`, `--message=${text}`],
    openSandbox: async (checkout) => (await import("./sandbox.ts")).openSandbox(checkout),
  },
  headless: codexHeadless,
  plugin: codexPlugin,
  loginStatus: ["login", "status"],
  conventionsFile: "AGENTS.md",
  caller: {
    ofShell: () => callerOf(process.env.CODEX_SESSION_ID, process.env.CODEX_THREAD_ID),
    ofToolCall(meta) {
      const { threadId, sessionId = threadId } = validate(CallIds, meta, "The call's _meta");
      return callerOf(sessionId, threadId);
    },
  },
  screen: { read: (screen) => readPromptBox(screen, { marker: /^›(?:\s|$)/, shaded: true }), showsBusy: true },
  transcript: {
    locate: rolloutOf,
    readLine: readCodexEntries,
    place: placeRollout,
    // No file has to move: a rollout is not filed by folder, and every resume names the folder to work in.
    move() {},
  },
};

/** Codex's shared server would give every row the first row's environment, hence `--no-daemon`. */
function terminalArguments(launch: Launch): string[] {
  return ["--no-daemon", ...withModel(launch), ...writableArguments(launch)];
}

/** Otherwise a resumed session offers to go back to the folder where it last worked. Codex takes the flag once. */
function inFolder({ cwd, args }: Launch): string[] {
  return args.some((word) => /^(-C|--cd(=|$))/.test(word)) ? [] : [`--cd=${cwd}`];
}

function callerOf(session: string | undefined, thread = session): CallerId | null {
  return session ? { id: session, isSubagent: thread !== session } : null;
}
