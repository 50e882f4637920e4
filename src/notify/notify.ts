// `agent-notify`. Most events end in no banner, so what a banner needs is loaded only then.
import { messageOf } from "../platform/errors.ts";
import { readHookInput, textField } from "../platform/hook-input.ts";
import { appendLog } from "../platform/log-file.ts";
import { alertFor } from "./alert.ts";
import { dropStamp, stampTurn, turnSeconds } from "./stamps.ts";

const CLAUDE = "Claude Code";

/** Names where a session works, such as "shop/fix-login"; null outside git. */
export type NamePlace = (session: string, cwd: string) => Promise<string | null>;

/** Acts on the payload on stdin. `flag`, such as --gemini, names its dialect. Never throws and never prints. */
export async function notify(namePlace: NamePlace, flag = ""): Promise<void> {
  try {
    const sent = await readPayload();
    const payload =
      (flag && (await import("../runtimes/registry.ts")).dialectOf(flag.slice(2)).normalize?.(sent)) || sent;
    const text = (key: string): string => textField(payload, key) ?? "";
    const [event, session] = [text("hook_event_name"), text("session_id")];
    const { AGENT_NOTIFY_SOURCE, AGENT_NOTIFY_MIN_SECONDS, WT_JOB_ID } = process.env;
    if (WT_JOB_ID) return;
    const source = AGENT_NOTIFY_SOURCE || CLAUDE;
    if (event === "UserPromptSubmit" && source === CLAUDE) await stampTurn(session);
    if (event === "SessionEnd") dropStamp(session);
    const happening = {
      event,
      message: text("message"),
      turnSeconds: event === "Stop" ? await turnSeconds(session) : null,
    };
    const alert = alertFor(happening, AGENT_NOTIFY_MIN_SECONDS);
    if (!alert || !canShowBanner()) return;
    const place = await namePlace(session, text("cwd") || process.cwd()).catch(() => null);
    await (await import("./banner.ts")).showBanner({ ...alert, title: place ? `${source} · ${place}` : source });
  } catch (error) {
    appendLog("notify", messageOf(error));
  }
}

/** Unreadable input still means that something happened. */
async function readPayload(): Promise<Record<string, unknown>> {
  try {
    return await readHookInput();
  } catch (error) {
    appendLog("notify", messageOf(error));
    return {};
  }
}

/** In a cmux row, on the Mac or on a VM, cmux's own hooks tell the person. */
function canShowBanner(): boolean {
  const { CMUX_SURFACE_ID, CMUX_TUI_TERMINAL_ID, TMUX } = process.env;
  if (CMUX_SURFACE_ID || CMUX_TUI_TERMINAL_ID) return false;
  return process.platform === "darwin" || Boolean(TMUX || Bun.which("notify-send"));
}
