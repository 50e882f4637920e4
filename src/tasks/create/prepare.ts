// A task's set-up: its dependencies, then the repository's `.wt-setup`. Whatever happens, the task stays.

import { statSync } from "node:fs";
import { join } from "node:path";
import { readChanges } from "../../git/changes.ts";
import { mainCheckout } from "../../git/repo.ts";
import { messageOf } from "../../platform/errors.ts";
import { shellQuote } from "../../platform/shell-quote.ts";
import { REPO_SETTINGS_FILE } from "../../settings/settings.ts";
import type { Aligned } from "../dependencies/align.ts";
import { fingerprints, includedFiles } from "../included.ts";
import { taskSettings } from "../settings.ts";
import { type Task, taskEnvironment, updateTask } from "../task.ts";
import { type AskTrust, ensureTrusted, type RepoCommands, SETUP_SCRIPT, setupScript } from "../trust.ts";

export type SetupOutcome = "none" | "ran" | "failed" | "skipped";
export type Prepared = { task: Task; setup: SetupOutcome; dependencies: Aligned[]; remarks: string[] };
export type SetupOptions = { askTrust?: AskTrust; onProgress?: (step: string) => void; signal?: AbortSignal };

/** `caveat` stays with the task, and `remark` is said now. */
type Trouble = { setup: "failed" | "skipped"; caveat: string; remark: string };
type Steps = { dependencies: Aligned[]; troubles: Trouble[]; ranCommand: boolean };

const OUTPUT_LINES = 15;

/** For a worktree in which nobody has worked yet: all that is uncommitted afterwards counts as the set-up's. */
export function runSetup(task: Task, options: SetupOptions = {}): Promise<Prepared> {
  return setUp(task, options, async (run) => {
    const steps = await run();
    return { ...steps, baseline: steps.ranCommand ? fingerprints(task.path, await leftBySetup(task)) : task.baseline };
  });
}

/** For a worktree that may hold someone's work, which stays as it is. The caller keeps other writers out. */
export function repeatSetup(task: Task, options: SetupOptions = {}): Promise<Prepared> {
  return setUp(task, options, async (run) => {
    const { shelterWork } = await import("./shelter.ts");
    const shelter = await shelterWork(task);
    const steps = await run();
    const remarks = shelter.putBack();
    const left = (await leftBySetup(task)).filter((path) => !shelter.work.has(path));
    return { ...steps, remarks, baseline: { ...task.baseline, ...fingerprints(task.path, left) } };
  });
}

async function setUp(
  task: Task,
  options: SetupOptions,
  around: (run: () => Promise<Steps>) => Promise<Steps & { baseline: Task["baseline"]; remarks?: string[] }>,
): Promise<Prepared> {
  const script = setupScript(task.repo);
  const installs = taskSettings(task.repo).dependencies.length > 0;
  if (!script && !installs)
    return {
      task: task.setup ? updateTask(task, { setup: null }) : task,
      setup: "none",
      dependencies: [],
      remarks: [],
    };
  const {
    dependencies,
    troubles,
    baseline,
    remarks = [],
  } = await around(() => runSteps(task, script, installs, options));
  const worst = troubles.find(({ setup }) => setup === "failed") ?? troubles[0];
  return {
    task: updateTask(task, { baseline, setup: worst?.caveat ?? null }),
    setup: worst?.setup ?? (script || dependencies.length > 0 ? "ran" : "none"),
    dependencies,
    remarks: [...new Set(troubles.map(({ remark }) => remark)), ...remarks],
  };
}

async function runSteps(
  task: Task,
  script: RepoCommands | null,
  installs: boolean,
  options: SetupOptions,
): Promise<Steps> {
  const troubles: Trouble[] = [];
  let dependencies: Aligned[] = [];
  try {
    if (installs)
      dependencies = await (await import("../dependencies/align.ts")).alignDependencies(task.repo, task, options);
    troubles.push(...dependencies.flatMap((aligned) => installTrouble(task, aligned) ?? []));
  } catch (error) {
    troubles.push(failure(task, "Installing its dependencies", messageOf(error)));
  }
  const runsScript = script !== null && !troubles.some(({ setup }) => setup === "failed");
  const trouble = runsScript ? await runScript(task, script, options.askTrust) : null;
  const installed = dependencies.some(({ outcome }) => outcome === "in-place" || outcome === "failed");
  const ranCommand = installed || (runsScript && trouble?.setup !== "skipped");
  return { dependencies, troubles: trouble ? [...troubles, trouble] : troubles, ranCommand };
}

function installTrouble(task: Task, { install, outcome, failure: result }: Aligned): Trouble | null {
  if (result) return failure(task, install, result.ending, result.output);
  if (outcome !== "untrusted") return null;
  return {
    setup: "skipped",
    caveat: `its set-up was skipped: ${REPO_SETTINGS_FILE} was not trusted`,
    remark: `Installed no dependencies: ${REPO_SETTINGS_FILE} is not trusted. Read it, then run: wt trust && ${again(task)}`,
  };
}

async function runScript(task: Task, script: RepoCommands, ask?: AskTrust): Promise<Trouble | null> {
  const path = join(mainCheckout(task.repo), SETUP_SCRIPT);
  const obstacle = whyNotRunnable(path, script.content);
  if (obstacle || !(await ensureTrusted(task.repo, script, ask))) {
    return {
      setup: "skipped",
      caveat: `its set-up was skipped: ${SETUP_SCRIPT} ${obstacle ? "cannot be run" : "was not trusted"}`,
      remark: `Skipped ${SETUP_SCRIPT}: ${obstacle ?? "it is not trusted. Read it, then allow it with: wt trust"}`,
    };
  }
  const { runAttached } = await import("../../platform/attached.ts");
  // Through sh, which also runs a script that has no #! line.
  const ending = await runAttached(["/bin/sh", "-c", 'exec "$0"', path], {
    cwd: task.path,
    env: taskEnvironment(task),
    remarksOnly: true,
  }).then((code) => (code === 0 ? null : `exit ${code}`), messageOf);
  return ending === null ? null : failure(task, SETUP_SCRIPT, ending);
}

function failure(task: Task, what: string, ending: string, output = ""): Trouble {
  const lines = output.trim() ? output.trimEnd().split("\n").slice(-OUTPUT_LINES) : [];
  const remark = `${what} failed (${ending}). The task is kept; mend the cause, then run: ${again(task)}`;
  return {
    setup: "failed",
    caveat: `its set-up failed: ${what} gave ${ending}`,
    remark: [remark, ...lines].join("\n  | "),
  };
}

function again({ name }: Task): string {
  return `wt prepare ${shellQuote(name)}`;
}

async function leftBySetup(task: Task): Promise<string[]> {
  const changes = await readChanges(task.path, { ignored: true });
  const included = await includedFiles(task.repo, task.path, changes);
  return [...changes.flatMap(({ state, path }) => (state === "!!" ? [] : path)), ...included];
}

function whyNotRunnable(path: string, content: string): string | null {
  if (!(statSync(path).mode & 0o111)) return `it is not executable. Run: chmod +x ${SETUP_SCRIPT}`;
  if (content.startsWith("\uFEFF")) return "it starts with a byte order mark. Save it without one.";
  return /^[^\n]*\r\n/.test(content) ? "it has Windows (CRLF) line endings. Save it with LF." : null;
}
