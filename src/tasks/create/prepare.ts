import { statSync } from "node:fs";
import { join } from "node:path";
import { readChanges } from "../../git/changes.ts";
import { mainCheckout } from "../../git/repo.ts";
import { messageOf } from "../../platform/errors.ts";
import { fingerprints, includedFiles } from "../included.ts";
import { type Task, taskEnvironment, updateTask } from "../task.ts";
import { type AskTrust, ensureTrusted, SETUP_SCRIPT, setupScript } from "../trust.ts";

export type SetupOutcome = "none" | "ran" | "failed" | "skipped";
export type Prepared = { task: Task; setup: SetupOutcome; remarks: string[] };

/** Runs the repo's `.wt-setup` in a new worktree. Whatever happens, the task stays. */
export async function runSetup(task: Task, ask?: AskTrust): Promise<Prepared> {
  const script = setupScript(task.repo);
  if (!script) return { task, setup: "none", remarks: [] };
  const path = join(mainCheckout(task.repo), SETUP_SCRIPT);
  const obstacle = whyNotRunnable(path, script.content);
  if (obstacle || !(await ensureTrusted(task.repo, script, ask))) {
    const reason = obstacle ?? "it is not trusted. Read it, then allow it with: wt trust";
    return {
      task: updateTask(task, {
        setup: `its set-up was skipped: ${SETUP_SCRIPT} ${obstacle ? "cannot be run" : "was not trusted"}`,
      }),
      setup: "skipped",
      remarks: [`Skipped ${SETUP_SCRIPT}: ${reason}`],
    };
  }

  const { runAttached } = await import("../../platform/attached.ts");
  // Through sh, which also runs a script that has no #! line.
  const failure = await runAttached(["/bin/sh", "-c", 'exec "$0"', path], {
    cwd: task.path,
    env: taskEnvironment(task),
    remarksOnly: true,
  }).then((code) => (code === 0 ? null : `exit ${code}`), messageOf);
  const [changes, included] = await Promise.all([readChanges(task.path), includedFiles(task.repo, task.path)]);
  const baseline = fingerprints(task.path, [...changes.map((change) => change.path), ...included]);
  return {
    task: updateTask(task, { baseline, setup: failure && `its set-up failed: ${SETUP_SCRIPT} gave ${failure}` }),
    setup: failure ? "failed" : "ran",
    remarks: failure
      ? [`${SETUP_SCRIPT} failed (${failure}). The task is kept; finish setting it up in ${task.path}`]
      : [],
  };
}

function whyNotRunnable(path: string, content: string): string | null {
  if (!(statSync(path).mode & 0o111)) return `it is not executable. Run: chmod +x ${SETUP_SCRIPT}`;
  if (content.startsWith("\uFEFF")) return "it starts with a byte order mark. Save it without one.";
  return /^[^\n]*\r\n/.test(content) ? "it has Windows (CRLF) line endings. Save it with LF." : null;
}
