// Turns a word of the syntax tree into the text a command would receive.
import type { Assignment, ParameterExpansionPart, SyntaxNode, Word, WordPart } from "unbash";
import { isKnown, UNKNOWN } from "./command.ts";
import type { ShellState } from "./shell-state.ts";

export type Expansion = {
  state: ShellState;
  /** Walks the commands inside a node, and returns what they print. */
  run(node: SyntaxNode): string;
  /** Is told of each value that an expansion produces. */
  produced(text: string): void;
  spend(work: number): void;
};

const MOST_ALTERNATIVES = 64;
const WORK_PER_ALTERNATIVE = 20;
/** No argument can hold NUL, so it marks where a word splits, and parts the elements of an array. */
const BREAK = "\0";

/** A word in a command's arguments, which may become none or several. */
export function expandFields(word: Word, expansion: Expansion): string[] {
  const { parts, text } = word;
  if (!parts) return [withHome(word.value, word, expansion)];
  if (/^"?\$(@|\{@\})"?$/.test(text) && expansion.state.args) return [...expansion.state.args];
  let alternatives = [""];
  for (const part of parts) {
    const choices = partChoices(part, expansion);
    const fitting = alternatives.length * choices.length <= MOST_ALTERNATIVES ? choices : [UNKNOWN];
    alternatives = alternatives.flatMap((start) => fitting.map((choice) => start + choice));
    expansion.spend(alternatives.length * WORK_PER_ALTERNATIVE);
  }
  const fields = alternatives.flatMap((joined) => withHome(joined, word, expansion).split(BREAK)).filter(Boolean);
  return fields.length === 0 && /["']/.test(text) ? [""] : fields;
}

/** A word that stays whole: an assignment's value, or a redirect's target. */
export function expandWord(word: Word, expansion: Expansion): string {
  return withHome(word.parts ? expandText(word.parts, expansion) : word.value, word, expansion);
}

export function expandText(parts: readonly WordPart[], expansion: Expansion): string {
  return expandParts(parts, expansion).replaceAll(BREAK, " ");
}

export function assignedValue(node: Assignment, expansion: Expansion): string {
  const { name, value, index, append } = node;
  if (index) {
    expansion.run(node);
    return UNKNOWN;
  }
  const before = append ? expansion.state.get(name) : "";
  if (append) expansion.produced(before);
  if (value.type === "Word") return before + expandWord(value, expansion);
  const elements = value.elements.flatMap((element) => expandFields(element, expansion));
  return (before ? [before, ...elements] : elements).join(BREAK);
}

function expandParts(parts: readonly WordPart[], expansion: Expansion): string {
  return parts.map((part) => expandPart(part, expansion)).join("");
}

function partChoices(part: WordPart, expansion: Expansion): string[] {
  if (part.type === "BraceExpansion" && /^\{[^{}\\$`"']*,[^{}\\$`"']*\}$/.test(part.text)) {
    return part.text.slice(1, -1).split(",");
  }
  const text = expandPart(part, expansion);
  return [part.type.endsWith("Expansion") ? text.replace(/[ \t\n]+/g, BREAK) : text];
}

function expandPart(part: WordPart, expansion: Expansion): string {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return part.value;
    case "Glob":
      return part.parts ? `[${expandParts(part.parts, expansion)}]` : part.value;
    case "DoubleQuoted":
    case "LocaleString":
      return expandParts(part.parts, expansion);
    default: {
      const text = computedValue(part, expansion);
      expansion.produced(text);
      return text;
    }
  }
}

function computedValue(part: WordPart, expansion: Expansion): string {
  if (part.type === "SimpleExpansion") return scalar(part.text.slice(1), expansion);
  if (part.type === "ParameterExpansion") return parameterValue(part, expansion);
  const output = expansion.run(part);
  if (part.type !== "CommandExpansion") return UNKNOWN;
  let end = output.length;
  while (output[end - 1] === "\n") end--;
  return output.slice(0, end);
}

function parameterValue(part: ParameterExpansionPart, expansion: Expansion): string {
  const { parameter, prefix, index, operation } = part;
  if (!prefix && !operation && index?.text === "@") return expansion.state.get(parameter);
  if (!prefix && !index) {
    const value = scalar(parameter, expansion);
    if (!operation) return value;
    if (operation.type === "Default" && operation.operator === ":-") {
      const fallback = expandWord(operation.operand, expansion);
      return isKnown(value) ? value || fallback : UNKNOWN;
    }
  }
  expansion.run(part);
  return UNKNOWN;
}

/** Without an index, an array stands for its first element. */
function scalar(name: string, { state }: Expansion): string {
  return state.get(name).split(BREAK, 1)[0] ?? "";
}

function withHome(value: string, { text }: Word, { state }: Expansion): string {
  if (!text.startsWith("~")) return value;
  return value.replace(/^~[^/]*/, (tilde) => (tilde === "~" ? state.get("HOME") : UNKNOWN));
}
