import { adviceOn, type GateItem } from "../../landing/gate/gate.ts";
import { printable } from "../../platform/text.ts";
import { paint, type Style } from "./output.ts";

const MARKS: Record<GateItem["state"], [Style, string]> = {
  passed: ["green", "✓"],
  pending: ["yellow", "…"],
  blocked: ["red", "✗"],
};

/** One indented line for each item, with what to do about those that have not passed. */
export function renderChecklist(items: GateItem[], task: string): string {
  const lines = items.map((item) => {
    const { state, detail } = item;
    const next = adviceOn(item, task);
    const advice = next ? `. ${paint("dim", printable(next))}` : "";
    return `  ${paint(...MARKS[state])} ${printable(detail)}${advice}`;
  });
  return lines.join("\n");
}
