import { cpSync } from "node:fs";
import { git, splitNul } from "../../git/git.ts";
import { mainCheckout } from "../../git/repo.ts";
import { shellQuote } from "../../platform/shell-quote.ts";
import { store } from "../../platform/store/store.ts";
import { Tail } from "../../platform/supervised.ts";
import { listSome } from "../../platform/text.ts";
import { alignDependencies } from "../../tasks/dependencies/align.ts";
import { copyIncluded, fingerprintOf, includedFiles } from "../../tasks/included.ts";
import { type Task, taskEnvironment } from "../../tasks/task.ts";
import { SETUP_SCRIPT, setupScript } from "../../tasks/trust.ts";
import { runChecks } from "../../tasks/verify.ts";
import type { Check } from "../gate/facts.ts";
import { notRun } from "../gate/offline-facts.ts";
import type { LandRequest } from "../route.ts";
import { openSite, type Site } from "./site.ts";
import type { BaseTarget } from "./target.ts";

/** The step that failed, or else what the set-up changed, which is no check's doing. */
export type SetUp = { failed: { name: string; output: string; ending: string } } | { commit: string; edits: Edits };
type Edits = Map<string, string | null>;
type Owner = Parameters<typeof taskEnvironment>[0];

const WHOLE_BYTES = 2_000_000;
/** A copy from before any command ran, since one can tell the index itself to overlook a file. */
const OWN_INDEX = "own-index";

function runOptions(site: Site, task: Owner, { settings, signal, company }: LandRequest) {
  const env = { ...taskEnvironment(task), ...company?.env };
  return { cwd: site.path, env, timeoutMs: settings.verify_timeout_minutes * 60_000, signal, onSpawn: site.adopt };
}

/** Prepares `site` as a new task's folder is. */
export async function setUpSite(site: Site, task: Owner, request: LandRequest): Promise<SetUp> {
  const { repo } = task;
  const { onProgress } = request;
  const main = mainCheckout(repo);
  await site.seal();
  cpSync(`${site.gitDir}/index`, `${site.gitDir}/${OWN_INDEX}`, { preserveTimestamps: true });
  copyIncluded(await includedFiles(repo, main), main, site.path);
  const commit = await git(site.path, ["rev-parse", "HEAD"]);
  const options = runOptions(site, task, request);

  const installs = await alignDependencies(repo, site, { ...options, onProgress, isScratch: true });
  for (const { install, outcome, failure: result } of installs) {
    if (result) return { failed: { ...result, name: install } };
    if (outcome === "untrusted") onProgress?.(`skipping ${install}, which is not trusted`);
  }
  const script = setupScript(repo);
  if (script)
    onProgress?.(script.trusted ? `running ${SETUP_SCRIPT}` : `skipping ${SETUP_SCRIPT}, which is not trusted`);
  const [setup] = script?.trusted ? await runChecks([shellQuote(`${main}/${SETUP_SCRIPT}`)], options) : [];
  if (setup?.passed === false) return { failed: { ...setup, name: SETUP_SCRIPT } };

  const isSetUp = setup || installs.some(({ outcome }) => outcome === "in-place");
  return { commit, edits: isSetUp ? await editsIn(site, commit) : new Map() };
}

/**
 * Sets `site` up, unless that is `done`, then runs the commands there until one fails.
 * Each result is for `head`, whose merge the site holds.
 */
export async function checkSite(
  site: Site,
  task: Task,
  head: string,
  commands: string[],
  request: LandRequest & { onLongFailure?: (whole: string) => void },
  done?: SetUp,
): Promise<Check[]> {
  const { onProgress } = request;
  const options = runOptions(site, task, request);
  const failure = (name: string, output: string, ending: string): Check => ({
    name,
    commit: head,
    state: "failed",
    output: `${output.trimEnd()}\n(${ending})`.trimStart(),
  });
  const setUp = done ?? (await setUpSite(site, task, request));
  if ("failed" in setUp) return [failure(setUp.failed.name, setUp.failed.output, setUp.failed.ending)];
  const { commit, edits: asSetUp } = setUp;
  const checks = commands.map((command) => notRun(command, head));
  for (const [index, command] of commands.entries()) {
    onProgress?.(`running ${command}`);
    const whole = new Tail(WHOLE_BYTES);
    const [result] = await runChecks([command], { ...options, onOutput: (chunk) => whole.add(chunk) });
    if (!result?.passed && whole.forPeople() !== result?.output) request.onLongFailure?.(whole.forPeople());
    if (!result?.passed) return checks.with(index, failure(command, result?.output ?? "", result?.ending ?? ""));
    const now = await editsIn(site, commit);
    const changed = [...new Set([...asSetUp.keys(), ...now.keys()])].filter(
      (path) => now.get(path) !== asSetUp.get(path),
    );
    if (changed.length > 0) {
      const ending = `it changed ${listSome(changed)}, so it did not pass what would land; run it in the task and commit that`;
      return checks.with(index, failure(command, result.output, ending));
    }
    checks[index] = { name: command, commit: head, state: "passed", output: "" };
  }
  return checks;
}

/** Marks a failed check that fails on the base alone too. It is tried there once for each of the base's commits, which closes `used`. */
export async function blameBase(
  used: Site,
  task: Task,
  target: BaseTarget,
  checks: Check[],
  commands: string[],
  request: LandRequest,
): Promise<Check[]> {
  const failed = checks.find(({ state }) => state === "failed");
  const before = request.company?.before;
  if (!failed || before === null) return checks;
  const { repo } = task;
  // A set-up that has been edited is another command.
  const keyOf = (name: string): [string, string, string] => [
    repo.root,
    before?.key ?? target.onto,
    name === SETUP_SCRIPT ? (setupScript(repo)?.content ?? name) : name,
  ];
  const known = store().query<{ failed: number }, [string, string, string]>(
    "SELECT failed FROM base_checks WHERE root = ? AND base = ? AND command = ?",
  );
  if (!known.get(...keyOf(failed.name))) {
    // The checks of the rest of its set have yet to use it.
    if (!before) await used[Symbol.asyncDispose]();
    await using site = await openSite(repo, target.branch, target.onto);
    await using others = new AsyncDisposableStack();
    const company = before && { env: await before.open(site, others), before: null };
    const onProgress = (step: string): void => request.onProgress?.(`${step} on ${target.branch} alone`);
    // The commands before it may build what it needs.
    const needed = commands.includes(failed.name) ? commands.slice(0, checks.indexOf(failed) + 1) : ["true"];
    const results = await checkSite(site, task, target.onto, needed, { ...request, company, onProgress });
    const failsThere = results.some(({ name, state }) => name === failed.name && state === "failed");
    store().run("INSERT OR REPLACE INTO base_checks (root, base, command, failed) VALUES (?, ?, ?, ?)", [
      ...keyOf(failed.name),
      Number(failsThere),
    ]);
  }
  return known.get(...keyOf(failed.name))?.failed
    ? checks.with(checks.indexOf(failed), { ...failed, fails_on_base: true })
    : checks;
}

/** The files of `commit` that the site no longer has as committed, whatever a command did to its HEAD or index. */
async function editsIn({ path, gitDir, env: own }: Site, commit: string): Promise<Edits> {
  const env = { ...own, GIT_INDEX_FILE: `${gitDir}/${OWN_INDEX}` };
  const flags = ["--name-only", "--no-renames", "--diff-filter=a", "--ignore-submodules", "-z"];
  const files = splitNul(await git(path, ["diff", ...flags, commit, "--"], { env }));
  return new Map(files.map((file) => [file, fingerprintOf(`${path}/${file}`)]));
}
