// Whether an event is worth the person's attention, and in what words.
export type Alert = { body: string; sound: "Funk" | "Glass" };

export type Happening = {
  event: string;
  message: string;
  /** How long the turn took; null when that is unknown. */
  turnSeconds: number | null;
};

const SILENT = ["UserPromptSubmit", "SessionEnd", "StopFailure", "Interrupt"];
const DEFAULT_MIN_SECONDS = 180;
const LONGEST_MESSAGE = 300;

/** `minSeconds` is the setting as typed: after a shorter turn the person is probably still there. */
export function alertFor({ event, message, turnSeconds }: Happening, minSeconds = ""): Alert | null {
  if (SILENT.includes(event)) return null;
  if (event === "Stop") {
    const least = /^\d+$/.test(minSeconds) ? Number(minSeconds) : DEFAULT_MIN_SECONDS;
    return turnSeconds !== null && turnSeconds < least ? null : { body: "finished", sound: "Funk" };
  }
  if (event === "PermissionRequest") return { body: "needs approval", sound: "Glass" };
  if (event === "Notification") return { body: message.slice(0, LONGEST_MESSAGE) || "needs input", sound: "Glass" };
  return { body: "needs attention", sound: "Glass" };
}
