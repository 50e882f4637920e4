import { mainCheckout } from "../../git/repo.ts";
import { shellQuote } from "../../platform/shell-quote.ts";
import { copyIncluded, includedFiles } from "../../tasks/included.ts";
import { type Task, taskEnvironment } from "../../tasks/task.ts";
import { SETUP_SCRIPT, setupScript } from "../../tasks/trust.ts";
import { type CheckResult, runChecks } from "../../tasks/verify.ts";
import type { Check } from "../gate/facts.ts";
import { notRun } from "../gate/offline-facts.ts";
import type { LandRequest } from "../route.ts";

/**
 * Prepares `site` as a new task's folder is, then runs the commands there until one fails.
 * Each result is for `head`, whose merge the site holds.
 */
export async function checkSite(
  site: string,
  task: Task,
  head: string,
  commands: string[],
  { settings, signal, onProgress }: LandRequest,
): Promise<Check[]> {
  if (commands.length === 0) return [];
  const { repo } = task;
  const main = mainCheckout(repo);
  copyIncluded(await includedFiles(repo, main), main, site);
  const options = {
    cwd: site,
    env: taskEnvironment(task),
    timeoutMs: settings.verify_timeout_minutes * 60_000,
    signal,
  };
  const asCheck = (name: string, { passed, output, ending }: CheckResult): Check => ({
    name,
    commit: head,
    state: passed ? "passed" : "failed",
    output: passed ? "" : `${output.trimEnd()}\n(${ending})`.trimStart(),
  });

  const script = setupScript(repo);
  if (script)
    onProgress?.(script.trusted ? `running ${SETUP_SCRIPT}` : `skipping ${SETUP_SCRIPT}, which is not trusted`);
  const [setup] = script?.trusted ? await runChecks([shellQuote(`${main}/${SETUP_SCRIPT}`)], options) : [];
  if (setup?.passed === false) return [asCheck(SETUP_SCRIPT, setup)];

  const results = await runChecks(commands, { ...options, onStart: (command) => onProgress?.(`running ${command}`) });
  return commands.map((command, index) => {
    const result = results[index];
    return result ? asCheck(command, result) : notRun(command, head);
  });
}
