import { join } from "node:path";
import * as v from "valibot";
import { readJsonc } from "../../platform/jsonc.ts";
import type { Screen } from "../../platform/terminal.ts";
import { withModel } from "../common/arguments.ts";
import { RULE } from "../common/prompt-box.ts";
import type { DirectHooks } from "../plugin-host.ts";
import type { Launch, Prompt, Runtime } from "../runtime.ts";
import { GEMINI_EVENTS, SHELL_TOOL } from "./dialect.ts";
import { canResumeIn, geminiHome, placeTranscript, readGeminiEntries, tieTranscript, transcripts } from "./files.ts";
import { geminiHeadless } from "./headless.ts";

const EXTENSION = "extensions/coppice";
const HooksOff = v.object({
  hooksConfig: v.union([
    v.object({ enabled: v.literal(false) }),
    v.object({ disabled: v.pipe(v.array(v.string()), v.includes("coppice")) }),
  ]),
});
const Disabled = v.object({
  coppice: v.object({
    overrides: v.pipe(
      v.array(v.string()),
      v.someItem((rule) => rule.startsWith("!")),
    ),
  }),
});

/** `*` stands for `>` while it approves everything. With `!` it is a shell. */
const MARKER = /^ [>*](?: |$)/;
const EDGE = /^\s*([▀▄─]{3}|$)/;
const BUSY = /\(esc to cancel|Executing Hooks?:|Resuming session/;

/** An extension, so that the user's settings are not touched. */
const directHooks: DirectHooks = {
  path: `${EXTENSION}/hooks/hooks.json`,
  events: {
    followed: ["SessionStart", "PreToolUse", "PostToolUse"],
    notified: ["UserPromptSubmit", "PermissionRequest", "Stop", "SessionEnd"],
  },
  files(hooks) {
    const events = [...Map.groupBy(hooks, ({ event }) => GEMINI_EVENTS[event] ?? event)].map(([event, group]) => [
      event,
      group.map(({ matcher, command, timeout }) => ({
        matcher: matcher && SHELL_TOOL,
        hooks: [{ type: "command", name: "coppice", command, timeout: timeout * 1000 }],
      })),
    ]);
    return {
      [`${EXTENSION}/gemini-extension.json`]: '{ "name": "coppice", "version": "1.0.0" }\n',
      [this.path]: `${JSON.stringify({ hooks: Object.fromEntries(events) }, null, 2)}\n`,
    };
  },
  turnedOffBy() {
    const settings = join(geminiHome.folder(), "settings.json");
    const enablement = join(geminiHome.folder(), "extensions/extension-enablement.json");
    if (v.is(HooksOff, readJsonc(settings))) return settings;
    return v.is(Disabled, readJsonc(enablement)) ? enablement : undefined;
  },
};

export const runtime: Runtime = {
  title: "Gemini CLI",
  processName: /^gemini$/,
  home: geminiHome,
  interactive: {
    start(launch) {
      const session = crypto.randomUUID();
      const prompt = launch.prompt ? [`--prompt-interactive=${launch.prompt}`] : [];
      return { session, args: [...terminalArguments(launch), `--session-id=${session}`, ...prompt] };
    },
    resume: (session, launch) => [...terminalArguments(launch), `--resume=${session}`],
    // A prompt that comes before it has loaded a resumed conversation is lost.
    warmUpMs: 30_000,
    findSession: (cwd, _since, known) =>
      known && transcripts(known).some((path) => canResumeIn(cwd, path)) ? known : null,
  },
  headless: geminiHeadless,
  directHooks,
  screen: { read: readInputBox, showsBusy: true },
  transcript: {
    locate: (session) => transcripts(session)[0],
    readLine: readGeminiEntries,
    omitsEnds: true,
    place: placeTranscript,
    tie: tieTranscript,
  },
};

function terminalArguments(launch: Launch): string[] {
  return [...withModel(launch), ...launch.readable.map((folder) => `--include-directories=${folder}`)];
}

/** An earlier prompt looks just like the box, but has neither the cursor nor the rule that begins the controls. */
function readInputBox({ text, cursor }: Screen): Prompt | null {
  const lines = Bun.stripANSI(text).split("\n");
  const first = lines.findLastIndex((line, index) => MARKER.test(line) && index <= (cursor?.y ?? index));
  const rule = lines.findLastIndex((line, index) => RULE.test(line) && (!cursor || index < first));
  if (first < 0 || rule < 0 || rule > first || first - rule > 5 || !EDGE.test(lines[first - 1] ?? "")) return null;
  const last = cursor?.y ?? lines.findIndex((line, index) => index > first && EDGE.test(line)) - 1;
  const box = lines.slice(first, Math.max(first, last) + 1);
  if ((cursor && cursor.x < 3) || box.slice(1).some((line) => !/^( {3}|\s*$)/.test(line))) return null;
  const typed = box.map((line) => line.slice(3).trim()).join(" ");
  const empty = typed === "" || /^Type your message or @path\/to\/file$/.test(typed);
  const busy = lines.slice(Math.max(0, rule - 3), first).some((line) => BUSY.test(line));
  return { draft: empty ? "" : typed, empty, busy };
}
