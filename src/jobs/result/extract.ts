// Finds the result in whatever else an agent wrote: prose, code fences, or an example that it quoted.
import { messageOf } from "../../platform/errors.ts";
import { type Checked, checkAnswer } from "./schema.ts";

const OPENING = /"(?:wt|gitmoot)_result"\s*:\s*(?=\{)/g;
/** Each candidate may cost a pass over the output, so only the last few are tried. */
const MOST_CANDIDATES = 64;

/** The last valid result wins. With none, the problems are those of the last attempt at one. */
export function extractAnswer(output: string): Checked {
  let best: Checked = { problems: ['there is no JSON object with the key "wt_result"'] };
  let covered = 0;
  for (const { index, 0: opening } of [...output.matchAll(OPENING)].slice(-MOST_CANDIDATES)) {
    // What lies inside a valid result is its content, such as a finding that quotes another.
    if (index < covered) continue;
    const json = objectAt(output, index + opening.length);
    const checked = checkJson(json);
    if ("answer" in checked) covered = index + opening.length + json.length;
    if ("answer" in checked || !("answer" in best)) best = checked;
  }
  return best;
}

function checkJson(json: string): Checked {
  try {
    return checkAnswer(JSON.parse(json));
  } catch (error) {
    return { problems: [`the result is not valid JSON (${messageOf(error)})`] };
  }
}

/** From an opening brace to the one that closes it, or else to the end. */
function objectAt(text: string, start: number): string {
  let depth = 0;
  let quoted = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') quoted = !quoted;
    else if (quoted) at += character === "\\" ? 1 : 0;
    else if (character === "{") depth++;
    else if (character === "}" && --depth === 0) return text.slice(start, at + 1);
  }
  return text.slice(start);
}
