import type { Check } from "../../landing/gate/facts.ts";
import { adviceOn, type GateItem } from "../../landing/gate/gate.ts";
import { printable } from "../../platform/text.ts";
import { paint, type Style } from "./output.ts";

const MARKS: Record<GateItem["state"], [Style, string]> = {
  passed: ["green", "✓"],
  pending: ["yellow", "…"],
  blocked: ["red", "✗"],
};

const OUTPUT_LINES = 15;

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

/** The last lines of each check that failed for this head. */
export function renderFailures(checks: Check[], head: string | undefined): string[] {
  return checks
    .filter(({ state, commit, output }) => state === "failed" && commit === head && output !== "")
    .flatMap(({ output }) => printable(output).split("\n").slice(-OUTPUT_LINES))
    .map((line) => `    | ${line}`);
}
