import { expect } from "bun:test";
import type { Lab, Place } from "../lab.ts";

/** A clone of acme/shop on the branch `feature`. Its default branch is `trunk`, and it has `main` and a tag too. */
export async function gitHubClone(lab: Lab, name = "shop") {
  const repo = await lab.repo(name);
  const script = `
    git remote add origin git@github.com:acme/${name}.git
    git branch trunk; git branch other; git tag -a v1.0 -m One
    git update-ref refs/remotes/origin/main HEAD; git update-ref refs/remotes/origin/trunk HEAD
    git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/trunk
    git branch -u origin/main main; git switch -c feature`;
  await repo.ok(["sh", "-ec", script]);
  return repo;
}

export function payload(place: Place, command: string) {
  return JSON.stringify({ hook_event_name: "PreToolUse", tool_name: "Bash", cwd: place.path, tool_input: { command } });
}

/** What the hook answers. It must exit 0, with nothing on stderr and no field but the three that agents know. */
export async function hookAnswer(place: Place, input: string, ...flags: string[]) {
  const { code, stdout, stderr } = await place.run(["github-guard", ...flags], { input });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  if (stdout === "") return { verdict: "none", reason: "" };
  const answer = JSON.parse(stdout);
  const { permissionDecision: verdict, permissionDecisionReason: reason } = answer.hookSpecificOutput;
  expect(reason).toStartWith("github-guard: ");
  expect(answer).toEqual({
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: verdict, permissionDecisionReason: reason },
  });
  return { verdict, reason };
}

export async function verdictOn(place: Place, command: string) {
  return (await hookAnswer(place, payload(place, command))).verdict;
}
