// Reads a dialog off a terminal that shows no prompt box.

import type { Screen } from "../../platform/terminal.ts";
import type { Dialog } from "../runtime.ts";
import { MENU_FOOTER, RULE } from "./prompt-box.ts";

const SELECTED = /^\s*[❯›●▶] \d\. /;
const OPTION = /^\s*[❯›●▶]? *(\d)\. (.*)/;
/** How a program that works by lines asks: "Apply it? [y/N]", or "Run it? (Y)es/(N)o [Yes]:". */
const YES_OR_NO = /([[(]y(es)?\/no?[\w/]*[\])]|\(y\)es\/\(n\)o.*\])\s*[:?]?$/i;
const OPENING = /^ {0,2}(Would you like|Do you|Allow) .*\?/;
/** Claude Code's words in place of a very long command. */
const HIDDEN_SUBJECT = /^\(value cannot be shown in full\b/;

export function readDialog(screen: Screen): Dialog | null {
  const whole = Bun.stripANSI(screen.text).trimEnd().split("\n");
  const boxed = menuInBox(whole);
  const shown = boxed ?? whole;
  const last = shown.at(-1)?.trim() ?? "";
  if (YES_OR_NO.test(last)) return { question: last, text: last };
  // The history stays in sight above a dialog, which begins with a rule or else with its question.
  const rule = shown.findLastIndex((line, index) => index < shown.length - 3 && RULE.test(line));
  const lines =
    boxed ??
    shown.slice(
      rule < 0
        ? Math.max(
            0,
            shown.findLastIndex((line) => OPENING.test(line)),
          )
        : rule + 1,
    );
  const hasMenu = lines.some((line) => SELECTED.test(line)) && lines.filter((line) => OPTION.test(line)).length > 1;
  if (!hasMenu && !lines.slice(rule < 0 ? -3 : 0).some((line) => MENU_FOOTER.test(line))) return null;

  const first = lines.findLastIndex((line) => OPTION.exec(line)?.[1] === "1");
  const above = (first < 0 ? lines : lines.slice(0, first)).map((line) => line.trim()).filter(Boolean);
  const options = first < 0 ? [] : lines.slice(first).map((line) => OPTION.exec(line));
  const keyOf = (label: RegExp): string | undefined => options.find((option) => label.test(option?.[2] ?? ""))?.[1];
  const asking = above.findLast((line) => OPENING.test(line)) ?? above.findLast((line) => /\?(\s|$)/.test(line));
  const yes = keyOf(/^(Yes(, proceed)?|Allow( once)?|Approve once)(\s*$| \(|\s{2})/);
  // In a box, the digit for no may only open a field for the reason.
  const no = boxed && keyOf(/^No\b.*\(esc/i) ? "escape" : keyOf(/^((No|Cancel)\b|Reject\s*$)/);
  return {
    question: asking?.replace(/^▶ /, "").replace(/\?\s.*/, "?") ?? above[0] ?? "",
    text: above.join("\n"),
    yes,
    // A long command can push that choice off the screen.
    no: no ?? (yes && /\besc to cancel\b/i.test(last) ? "escape" : undefined),
    hidesSubject: above.some((line) => HIDDEN_SUBJECT.test(line)),
  };
}

/** What the last box on the screen holds, without its edges and those of boxes in it, if that is a menu. */
function menuInBox(shown: string[]): string[] | null {
  const bottom = shown.findLastIndex((line) => /^\s*╰─/.test(line));
  const top = shown.findLastIndex((line, index) => index < bottom && !/^\s*│/.test(line));
  const inside = shown.slice(top + 1, Math.max(0, bottom)).map((line) => line.replace(/[│╭╮╰╯─]/g, " ").trim());
  return inside.some((line) => SELECTED.test(line)) ? inside : null;
}
