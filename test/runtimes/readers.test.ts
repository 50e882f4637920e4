// What the conformance suite's model never does, and screens that must not be typed to.
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { dialectOf } from "../../src/runtimes/registry.ts";
import { BUILT_IN, readScreen } from "../../src/runtimes/runtimes.ts";

const PATCH = "*** Begin Patch\n*** Add File: a\n+x\n*** Delete File: /b\n*** End Patch";
const EDIT = { kind: "edit", paths: ["/shop/a", "/b"] };
const SHELL = { kind: "shell", command: "ls", cwd: "/shop/api" };

test.each([
  ["opencode", "PreToolUse", "apply_patch", { patchText: PATCH }, EDIT],
  ["copilot", "PreToolUse", "Edit", PATCH, EDIT],
  ["opencode", "PreToolUse", "bash", { command: "ls", workdir: "api" }, SHELL],
  ["gemini", "BeforeTool", "run_shell_command", { command: "ls", dir_path: "api", cwd: "/" }, SHELL],
  ["gemini", "BeforeTool", "replace", { file_path: "a" }, { kind: "edit", paths: ["/shop/a"] }],
  ["copilot", "PreToolUse", "Bash", { command: "ls", cwd: "/" }, { ...SHELL, cwd: "/shop" }],
])("%s: %s of %s", (agent, hook_event_name, tool_name, tool_input, call) => {
  const { parse, toolCall } = dialectOf(agent);
  expect(toolCall(parse({ hook_event_name, session_id: "s", cwd: "/shop", tool_name, tool_input }), "/shop")).toEqual(
    call,
  );
});

const read = (text: string, cursor: { x: number; y: number } | null = null) =>
  readScreen({ text, cursor, isScrolling: false, isWatched: false });

test("Gemini's box is no prompt in shell mode, nor is an earlier prompt", () => {
  const screen = (line: string) => `${"─".repeat(20)}\n Shift+Tab to accept edits\n\n${line}\n\n workspace\n`;
  expect(read(screen(" > half a thought"), { x: 17, y: 3 }).prompt).toMatchObject({
    draft: "half a thought",
    empty: false,
  });
  expect(read(screen(" >   Type your message or @path/to/file")).prompt).toMatchObject({ empty: true });
  expect(read(screen(" !   Type your shell command"), { x: 3, y: 3 }).prompt).toBeNull();
  expect(read(screen(" > an earlier prompt"), { x: 0, y: 6 }).prompt).toBeNull();
});

test("OpenCode's dialog has a yes only while Allow once is chosen", () => {
  const choices = (chosen: number) =>
    ["Allow once", "Allow always", "Reject"]
      .map((label, index) => `\x1b[48;5;${index === chosen ? 215 : 234}m ${label} `)
      .join("");
  const yesAt = (chosen: number) => read(`  ┃  △ Permission required\n  ┃  $ ls\n  ┃  ${choices(chosen)}`).dialog!.yes;
  expect([0, 1, 2].map(yesAt)).toEqual(["enter", undefined, undefined]);
});

test("a line of an unknown shape is passed over by every reader", async () => {
  const types = fc.constantFrom("user", "gemini", "result", "error", "text", "tool_use", "turn.ended", "user.message");
  await fc.assert(
    fc.property(
      fc.record({ type: types, data: fc.jsonValue(), part: fc.jsonValue(), content: fc.jsonValue() }),
      (line) => {
        for (const { transcript, headless } of BUILT_IN.values()) {
          expect(transcript?.readLine(JSON.stringify(line)) ?? []).toEqual([]);
          expect(headless.readLine!(JSON.stringify(line))).toBeArray();
        }
      },
    ),
  );
});
