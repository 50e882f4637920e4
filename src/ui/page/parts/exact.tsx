// Text that a person is to judge: every character that would not show, or would move others, gets a mark.
import type { ComponentChildren } from "preact";

const UNSEEN = /((?![\t\n ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffd])/u;

export function exactly(text: string): ComponentChildren {
  if (!UNSEEN.test(text)) return text;
  return text.split(UNSEEN).map((part, index) => (index % 2 === 0 ? part : <mark key={index}>{nameOf(part)}</mark>));
}

function nameOf(character: string): string {
  if (character === "\r") return "CR";
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}
