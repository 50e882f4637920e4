import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { readScreen } from "../../src/runtimes/runtimes.ts";
import { fillPlaceholders } from "../../src/teams/tmux/command-line.ts";

const RULE = "\x1b[38;5;2m──────\x1b[39m";
const boxed = (...lines: string[]) => [RULE, ...lines, RULE];
const [DIM, INVERSE, PLAIN] = ["\x1b[2m", "\x1b[7m", "\x1b[0m"];

test.each([
  ["Claude", boxed(`❯\u00a0${INVERSE} ${PLAIN}`), 2, "empty"],
  ["Claude's placeholder", boxed(`❯ ${INVERSE}T${PLAIN}${DIM}ry this${PLAIN}`), 2, "empty"],
  ["Codex's placeholder", boxed(`› ${DIM}Ask Codex${PLAIN}`), 2, "empty"],
  ["Codex with a shaded box", ["", `› ${DIM}Ask Codex${PLAIN}`, ""], 2, "empty"],
  ["Kimi", [" ╭────╮", ` │ > ${INVERSE} ${PLAIN}   │`, " ╰────╯"], 5, "empty"],
  ["a draft", boxed("❯ fix the"), 9, "typed"],
  ["one letter under the cursor", boxed(`❯ ${INVERSE}x${PLAIN}`), 2, "typed"],
  ["a coloured draft, cursor at its start", boxed("› \x1b[38;2;2;2;2m/model"), 2, "typed"],
  ["a space", boxed("❯  "), 3, "typed"],
  ["a draft below an empty first line", boxed("❯ ", "  more"), 2, "none"],
  ["a dialog", [RULE, "❯ 1. Yes", "  2. No"], 2, "none"],
  ["a shell with Claude's marker", ["", "❯ ", ""], 2, "none"],
  ["a working agent", [...boxed("❯ "), "esc to interrupt"], 2, "busy"],
])("%s", (_name, lines, cursorX, expected) => {
  const { prompt } = readScreen({ text: lines.join("\n"), cursor: { x: cursorX, y: 1 } });
  expect(!prompt ? "none" : prompt.busy ? "busy" : prompt.empty ? "empty" : "typed").toBe(expected);
});

test("a placeholder's value stays text, bare or in either quotes", async () => {
  const value = fc.string({ unit: fc.constantFrom(..."a '\"\\$`;{}\n", "{repo}", "$(echo x)") });
  await fc.assert(
    fc.property(value, (agent) => {
      const line = fillPlaceholders(`printf '%s|' \\'{agent} "it's {agent}" '\\"{agent}\\' {other}`, {
        agent,
        repo: "r",
        recipient: "",
        worktree: "",
      });
      expect(Bun.spawnSync(["sh", "-c", line]).stdout.toString()).toBe(
        `'${agent}|it's ${agent}|\\"${agent}\\|{other}|`,
      );
    }),
    { seed: 5, numRuns: 40 },
  );
});
