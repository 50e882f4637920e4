// `agent-notify`. Most events end in no banner, so what a banner needs is loaded only then.
import { fstatSync } from "node:fs";
import * as v from "valibot";
import { messageOf } from "../platform/errors.ts";
import { readText } from "../platform/files.ts";
import { LIMITS } from "../platform/limits.ts";
import { appendLog } from "../platform/log-file.ts";
import { alertFor } from "./alert.ts";
import { dropStamp, stampTurn, turnSeconds } from "./stamps.ts";

const CLAUDE = "Claude Code";

const text = v.fallback(v.string(), "");
const Payload = v.object({ hook_event_name: text, session_id: text, message: text, cwd: text });

/** Names where a session works, such as "shop/fix-login"; null outside git. */
export type NamePlace = (session: string, cwd: string) => Promise<string | null>;

/** Acts on the payload on stdin. Never throws and never prints. */
export async function notify(namePlace: NamePlace): Promise<void> {
  try {
    const { hook_event_name: event, session_id: session, message, cwd } = readPayload();
    const { AGENT_NOTIFY_SOURCE, AGENT_NOTIFY_MIN_SECONDS, WT_JOB_ID } = process.env;
    if (WT_JOB_ID) return;
    const source = AGENT_NOTIFY_SOURCE || CLAUDE;
    if (event === "UserPromptSubmit" && source === CLAUDE) stampTurn(session);
    if (event === "SessionEnd") dropStamp(session);
    const happening = { event, message, turnSeconds: event === "Stop" ? turnSeconds(session) : null };
    const alert = alertFor(happening, AGENT_NOTIFY_MIN_SECONDS);
    if (!alert || !canShowBanner()) return;
    const place = await namePlace(session, cwd || process.cwd()).catch(() => null);
    await (await import("./banner.ts")).showBanner({ ...alert, title: place ? `${source} · ${place}` : source });
  } catch (error) {
    appendLog("notify", messageOf(error));
  }
}

/** Unreadable input still means that something happened. A terminal counts as empty. */
function readPayload(): v.InferOutput<typeof Payload> {
  try {
    return v.parse(Payload, fstatSync(0).isCharacterDevice() ? {} : JSON.parse(readText("-", LIMITS.hookPayload)));
  } catch (error) {
    appendLog("notify", messageOf(error));
    return v.parse(Payload, {});
  }
}

/** In a cmux row, on the Mac or on a VM, cmux's own hooks tell the person. */
function canShowBanner(): boolean {
  const { CMUX_SURFACE_ID, CMUX_TUI_TERMINAL_ID, TMUX } = process.env;
  if (CMUX_SURFACE_ID || CMUX_TUI_TERMINAL_ID) return false;
  return process.platform === "darwin" || Boolean(TMUX || Bun.which("notify-send"));
}
