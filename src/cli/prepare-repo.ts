// `wt prepare` for a repository: its questions and its report.

import { mainCheckout, type Repo } from "../git/repo.ts";
import { EXIT, failed } from "../platform/errors.ts";
import { withTilde } from "../platform/paths.ts";
import { shellLine } from "../platform/shell-quote.ts";
import { abortOnSignals } from "../platform/signals.ts";
import { counted, quotedBlock } from "../platform/text.ts";
import { repoLayer } from "../settings/settings.ts";
import { acceptPlan, notePrepared, type Preparation, planPreparation } from "../tasks/prepare/plan.ts";
import { dirSetting, type Trial } from "../tasks/prepare/trial.ts";
import { taskSettings } from "../tasks/settings.ts";
import { type ReadyOptions, readyRepo } from "../workflow/ready-repo.ts";
import { answer, log } from "./kit/output.ts";
import { confirm, isInteractive } from "./kit/prompt.ts";
import { renderFields } from "./kit/table.ts";
import { remark, showProgress } from "./kit/target.ts";

const OUTPUT_LINES = 15;

export async function prepareRepo(repo: Repo, { yes, json }: { yes: boolean; json: boolean }): Promise<number> {
  const plan = await planPreparation(repo);
  const question = plan.isFirst || yes ? describePlan(plan) : "";
  if (question) log.info(question);
  if (
    question &&
    !yes &&
    !(await confirm("Accept this, and trust these commands until they change?", "Pass --yes to accept it."))
  )
    throw failed(
      "declined",
      "Nothing was changed.",
      "To choose the commands yourself, put them in .wt.jsonc and run this again.",
    );
  const written = question ? acceptPlan(repo, plan) : [];
  notePrepared(repo);
  const sharing =
    mainCheckout(repo) === repo.commonDir
      ? ` in ${withTilde(repo.root)}.`
      : `. Commit ${written.length > 1 ? "them" : "it"} to share the set-up.`;
  if (written.length > 0) log.info(`Wrote ${written.join(" and ")}${sharing}`);

  const {
    ok,
    trial,
    failsAnywhere,
    spares: ready,
  } = await readyRepo(repo, {
    signal: abortOnSignals(failed("interrupted", "Interrupted.", "To go on, run: wt prepare")),
    onProgress: showProgress,
    onRemarks: remark,
    mayMove: offerFolder(repo, { yes, mayAsk: plan.isFirst }),
    onMoved: () => log.info("New tasks go there now. To undo that, run: git config --unset wt.dir"),
  });

  const { dependencies, verify } = taskSettings(repo);
  const checks = (trial?.checks ?? []).map(({ command, passed, ending, output }) => ({
    command,
    passed,
    ending,
    output,
  }));
  const result = {
    repo: repo.root,
    ok,
    written,
    dependencies,
    verify,
    tried_in: trial?.folder ?? null,
    checks,
    spares: ready,
  };
  if (trial && !json) showFailures(trial);
  if (verify.length === 0 && plan.isFirst)
    log.info(
      `No check was recognised. Put yours under verify in ${withTilde(repoLayer(repo).source)}, then run this again.`,
    );
  answer(json, result, () => {
    const lines = checks.map(({ command, passed }) => `${passed ? "passed" : "failed"}  ${command}`);
    const spares = counted(ready, "spare");
    return [
      ...lines,
      ok
        ? `${repo.slug} is ready, with ${spares}. Start a task: wt new <name>`
        : `${repo.slug} has ${spares}, but is not ready.`,
    ].join("\n");
  });
  if (failsAnywhere) log.info("Mend the cause, or the command in .wt.jsonc. Then run: wt prepare --yes");
  return ok ? 0 : EXIT.failed;
}

/** Empty when there is nothing to accept. */
function describePlan({ proposal: { dependencies, verify, include }, untrusted }: Preparation): string {
  const proposed = renderFields([
    ...dependencies.map(({ install, lock }): [string, string] => ["install", `${install}  # for ${lock}`]),
    ...verify.map((line): [string, string] => ["check", line]),
    ...include.map((path): [string, string] => ["include", path]),
  ]);
  const supplied = untrusted.map(({ source, content }) => `${source} wants to run:\n${quotedBlock(content)}`);
  return [
    ...(proposed ? [`Proposed for each task:\n${Bun.stripANSI(proposed).replace(/^/gm, "  ")}`] : []),
    ...supplied,
  ].join("\n");
}

function offerFolder(repo: Repo, { yes, mayAsk }: { yes: boolean; mayAsk: boolean }): ReadyOptions["mayMove"] {
  return async (tried, better) => {
    const line = shellLine(["git", "config", "wt.dir", dirSetting(repo, better.folder)]);
    log.info(
      `A task fails in ${withTilde(tried.folder)}, and passes in ${withTilde(better.folder)}.\nThe likely cause: ${better.why}.`,
    );
    if (yes || (mayAsk && isInteractive() && (await confirm("Make new tasks there?", `Run: ${line}`)))) return true;
    log.info(`To make new tasks there, run: ${line}`);
    return false;
  };
}

function showFailures({ checks }: Trial): void {
  for (const { command, passed, ending, output } of checks) {
    const lines = output.trim() ? Bun.stripANSI(output).trimEnd().split("\n").slice(-OUTPUT_LINES) : [];
    if (!passed) log.warn([`${command} failed in a fresh task (${ending}).`, ...lines].join("\n  | "));
  }
}
