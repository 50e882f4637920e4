// The decisions behind `wt hook`.
import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import * as fc from "fast-check";
import { runningIn } from "../../src/runtimes/codex/rewrite.ts";
import { mapPatchPaths, patchPaths } from "../../src/runtimes/common/patch.ts";
import { REGISTRY } from "../../src/runtimes/registry.ts";
import { mergeAnswers } from "../../src/sessions/hook/event.ts";
import { nextActivity } from "../../src/sessions/hook/next-state.ts";
import { FIXTURES, Lab } from "../support/lab.ts";

const dialectOf = (name) => REGISTRY[name.split("/")[0]].dialect;
const captured = (name) => dialectOf(name).parse(JSON.parse(readFileSync(`${FIXTURES}/payloads/${name}.json`, "utf8")));

test.each(["claude", "codex", "kimi"])("every captured event of %s that is followed is accepted", (runtime) => {
  const names = readdirSync(`${FIXTURES}/payloads/${runtime}`).filter((name) => /^(?!Cwd)[A-Z]/.test(name));
  expect(names.length).toBeGreaterThan(10);
  for (const name of names) expect(name).toStartWith(captured(`${runtime}/${name.slice(0, -5)}`).hook_event_name);
});

test.each([
  ["claude/PreToolUse.Edit", { kind: "edit", paths: ["/home/dev/repo/new.txt"] }],
  ["claude/PreToolUse.Read", { kind: "other", tool: "Read" }],
  ["codex/PreToolUse.apply_patch", { kind: "edit", paths: ["/task/cm.txt"] }],
  ["codex/PreToolUse.Bash", { kind: "shell", command: "pwd", cwd: "/task" }],
  ["kimi/PreToolUse.Bash", { kind: "shell", command: "pwd", cwd: "/task/d" }],
  ["kimi/PreToolUse.Edit", { kind: "edit", paths: ["/task/new.txt"] }],
  ["claude/Stop", null],
])("the call in %s", (name, call) => {
  expect(dialectOf(name).toolCall(captured(name), "/task")).toEqual(call);
});

test("a patch's headers are found, and its content is never taken for one", async () => {
  const path = fc.stringMatching(/^[\w$&.][\w$& ./]*\w$/);
  const content = fc.oneof(fc.string(), fc.constant("*** Add File: decoy"));
  const file = fc.tuple(fc.constantFrom("Add", "Update"), path, fc.array(content));
  await fc.assert(
    fc.property(fc.array(file), fc.constantFrom("\n", "\r\n"), (files, ending) => {
      const patch = (prefix) =>
        files
          .flatMap(([kind, name, lines]) => [
            `*** ${kind} File: ${prefix}${name}`,
            ...lines.map((line) => (kind === "Add" ? "+" : " ") + line),
          ])
          .join(ending);
      expect(patchPaths(patch(""))).toEqual(files.map(([, name]) => name));
      expect(mapPatchPaths(patch(""), (name) => `/task/${name}`)).toBe(patch("/task/"));
    }),
  );
});

test("no part of a rewritten line runs outside the folder, whatever the folder is called", async () => {
  await using lab = new Lab();
  for (const name of ["plain", "it's", `$(touch x) "it's" \\!`]) {
    lab.write(`${name}/file`, "");
    for (const line of ["pwd", "false; pwd", "true & pwd", "# note\npwd", "false || pwd 2>&1"]) {
      expect(await lab.ok(["sh", "-c", runningIn(lab.file(name), line)])).toBe(lab.file(name));
    }
  }
  expect((await lab.run(["sh", "-c", runningIn(lab.file("absent"), "true; pwd")])).stdout).toBe("");
});

test.each([
  ["a turn", "SessionStart UserPromptSubmit PreToolUse", "working"],
  ["its end", "UserPromptSubmit PreToolUse PostToolUse Stop", "idle"],
  ["a dialog", "UserPromptSubmit PermissionRequest Notification:permission_prompt", "waiting"],
  ["its answer", "PermissionRequest PostToolUse", "working"],
  ["a dialog while a subagent works", "PermissionRequest PostToolUse@a SubagentStop@a", "waiting"],
  [
    "a subagent's dialog outlasts the turn",
    "PermissionRequest@a Notification:permission_prompt PreToolUse Stop",
    "waiting",
  ],
  ["and ends with that subagent", "PermissionRequest@a SubagentStop@a", "working"],
  ["a subagent in the background", "Stop PreToolUse@a", "idle"],
  ["compaction", "UserPromptSubmit SessionStart:compact", "working"],
  ["an interrupted turn", "UserPromptSubmit Notification:idle_prompt", "idle"],
  ["the end", "PermissionRequest@a SessionEnd", "exited"],
])("state after %s", (_, events, expected) => {
  let activity = { state: "idle", waitingSubagent: null };
  for (const event of events.split(" ")) {
    const [, name, detail, agent_id] = /^(\w+)(?::(\w+))?(?:@(\w+))?$/.exec(event)!;
    activity = nextActivity(activity, { hook_event_name: name, source: detail, notification_type: detail, agent_id });
  }
  expect(activity.state).toBe(expected);
});

test("a denial beats a rewrite, in each CLI's words", () => {
  const answer = mergeAnswers([{ input: { command: "x" } }, { deny: "one" }, {}, { deny: "two" }]);
  expect(JSON.parse(dialectOf("codex").reply("PreToolUse", answer).stdout!)).toEqual({
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision: "deny",
      permissionDecisionReason: "one\n\ntwo",
    },
  });
  expect(dialectOf("kimi").reply("PreToolUse", answer)).toEqual({ stderr: "one\n\ntwo", code: 2 });
  expect(dialectOf("claude").reply("Stop", { ...answer, context: "lost" })).toEqual({});
});
