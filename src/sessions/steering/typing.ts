// The one way to type to an agent: paste into an empty prompt box, then press Enter only while the box holds just that.

import { join } from "node:path";
import { squeezed } from "../../model/messages.ts";
import { acquireLock } from "../../platform/lock.ts";
import { stateDir } from "../../platform/paths.ts";
import type { Terminal } from "../../rows/rows.ts";
import { ioOf } from "../../rows/terminal.ts";
import type { Dialog, Prompt } from "../../runtimes/runtime.ts";
import { readScreen } from "../../runtimes/runtimes.ts";

/** What an agent's terminal shows. `isWatched`: a person may be about to type there. */
export type View = { prompt: Prompt | null; dialog: Dialog | null; isWatched: boolean; text?: string };

export type TypingObstacle = { why: string; needsPerson: boolean };

/** Codex takes an Enter that follows text within about 120 ms as part of a paste. */
const PAUSE_MS = 200;
/** How many pauses an agent gets to show a paste, and again to clear its box. With few, a slow one gets Enter twice. */
const LOOKS = 25;
/** How the CLIs show a long paste. */
const FOLDED = /^\[paste[^\]]*\]$/i;
/** More lines than this may not all be in sight. */
const FEW_LINES = 4;

export async function viewOf(terminal: Terminal): Promise<View> {
  const screen = await ioOf(terminal).capture();
  return screen
    ? { ...readScreen(screen), isWatched: screen.isWatched, text: screen.isScrolling ? undefined : screen.text }
    : { prompt: null, dialog: null, isWatched: true };
}

/** Null when an idle agent shows an empty prompt. */
export function whyNotType({ prompt, dialog }: View): TypingObstacle | null {
  if (dialog) return { why: `a dialog is open: ${dialog.question}`, needsPerson: true };
  if (!prompt) return { why: "its terminal shows no prompt", needsPerson: false };
  if (prompt.busy) return { why: "its agent is working", needsPerson: false };
  return prompt.empty ? null : { why: "something is typed at its prompt", needsPerson: true };
}

/** A control character would be a key, and some beginnings are commands to the CLI itself. */
export function asPrompt(text: string): string {
  const plain = Bun.stripANSI(text)
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]/gu, "")
    .toWellFormed()
    .trim();
  return /^([/!#&?:~]|(exit|quit)$)/i.test(plain) ? `Message: ${plain}` : plain;
}

export function boxHolds(prompt: Prompt | null, text: string): boolean {
  if (!prompt || prompt.empty) return false;
  const [draft, whole] = [squeezed(prompt.draft), squeezed(text.replaceAll("│", ""))];
  const mayScroll = text.split("\n").length > FEW_LINES || text.length > 80 * FEW_LINES;
  return draft === whole || FOLDED.test(prompt.draft.trim()) || (mayScroll && draft !== "" && whole.endsWith(draft));
}

/** Held from the look that allows a key until that key has been pressed. */
export function lockKeyboard({ kind, id }: Terminal): Promise<Disposable> {
  return acquireLock(join(stateDir(), "locks", `keyboard-${Bun.hash(`${kind} ${id}`).toString(36)}`));
}

/** For an agent whose prompt box is unknown, and so cannot be seen to hold the text. */
export async function typeBlindly(terminal: Terminal, text: string, marks: TypingNotes): Promise<void> {
  using _keyboard = await lockKeyboard(terminal);
  marks.pasting?.();
  await ioOf(terminal).paste(text);
  await Bun.sleep(2 * PAUSE_MS);
  marks.submitting?.();
  await ioOf(terminal).press("enter");
}

/** Each is called before the step that it names, so that a kill leaves a record of whatever may have happened. */
export type TypingNotes = { pasting?(): void; submitting?(): void };

/** Returns what kept it from typing anything, or else whether the text has left the box. */
export async function typeInto(
  terminal: Terminal,
  text: string,
  marks: TypingNotes,
): Promise<TypingObstacle | boolean> {
  using _keyboard = await lockKeyboard(terminal);
  const hold = whyNotType(await viewOf(terminal));
  if (hold) return hold;
  marks.pasting?.();
  // The space closes the menu that a last word such as @file opens, where Enter would pick an entry.
  await ioOf(terminal).paste(`${text} `);
  return await submit(terminal, text, marks);
}

/**
 * For text that is still in the box. Esc puts a prompt back there too, so a caller that can tell whether a turn has
 * taken it asks that first.
 */
export async function submitAgain(terminal: Terminal, text: string, marks: TypingNotes = {}): Promise<boolean> {
  using _keyboard = await lockKeyboard(terminal);
  return await submit(terminal, text, marks);
}

/** Presses Enter once, and says whether the text has left the box. */
async function submit(terminal: Terminal, text: string, { submitting }: TypingNotes): Promise<boolean> {
  const comesTrue = async (isSo: (prompt: Prompt | null) => boolean): Promise<boolean> => {
    for (let look = 0; look < LOOKS; look++) {
      await Bun.sleep(PAUSE_MS);
      if (isSo((await viewOf(terminal)).prompt)) return true;
    }
    return false;
  };
  if (!(await comesTrue((prompt) => boxHolds(prompt, text) && !prompt?.busy))) return false;
  submitting?.();
  await ioOf(terminal).press("enter");
  return comesTrue((prompt) => !boxHolds(prompt, text));
}
