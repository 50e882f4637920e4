// Bare `wt task`: a few questions, then the command that they add up to.
import { basename } from "node:path";
import * as prompts from "@clack/prompts";
import * as v from "valibot";
import { locate } from "../git/repo.ts";
import { runAttached } from "../platform/attached.ts";
import { asWtError, failed, usage } from "../platform/errors.ts";
import { toolPath } from "../platform/paths.ts";
import { printable } from "../platform/text.ts";
import { openHostRow } from "../remote/host-row.ts";
import { hostAliases } from "../remote/hosts.ts";
import { checkedName } from "../tasks/name.ts";
import { knownRepos } from "../tasks/repos.ts";
import { focusRow } from "../tasks/row.ts";
import { openSideRow } from "../tasks/side-rows.ts";
import { listTasks } from "../tasks/task.ts";
import { isInteractive } from "./kit/prompt.ts";
import { remark } from "./kit/target.ts";
import { askHost } from "./on-host/ask.ts";
import { HostFailure } from "./on-host/forward.ts";
import { visit } from "./on-host/visit.ts";

const output = process.stderr;
const Repos = v.array(v.object({ path: v.string() }));
const Tasks = v.array(v.object({ name: v.string(), repo: v.string() }));

/** `chosenHost` skips the first question. Returns the exit code. */
export async function pickTask(chosenHost?: string): Promise<number> {
  if (!isInteractive()) {
    throw usage("no-terminal", "wt task asks questions, and there is no terminal.", 'Use: wt new <name> -p "<brief>"');
  }
  try {
    const host = chosenHost ?? (await askWhere());
    const options = [
      { value: "new", label: "Start a task" },
      { value: "attach", label: "Go to a task" },
      { value: "shell", label: "Open a shell" },
    ];
    const kind = answered(await prompts.select({ message: "What?", options, output }));
    if (kind === "shell") return await openShell(host);
    const argv = kind === "new" ? await askNew(host) : await askAttach(host);
    return await runAttached([toolPath("wt"), ...(host ? ["-H", host] : []), ...argv]);
  } catch (error) {
    if (error instanceof HostFailure) return error.exitCode;
    throw error;
  }
}

/** Null is this machine. */
async function askWhere(): Promise<string | null> {
  const hosts = hostAliases();
  if (hosts.length === 0) return null;
  return (
    (await search("Where?", [
      { value: "", label: "this machine" },
      ...hosts.map((value) => ({ value, label: value })),
    ])) || null
  );
}

async function askNew(host: string | null): Promise<string[]> {
  const repos = await repoChoices(host);
  if (repos.length === 0)
    throw failed("no-repo", "There is no repository to choose.", "Set repos_dir in the settings to where yours are.");
  const repo = await search("Repository?", repos);
  const name = answered(
    await prompts.text({ message: "Name?", placeholder: "from the brief", validate: nameProblem, output }),
  );
  const brief = answered(await prompts.multiline({ message: "Brief? (Enter twice ends it)", output }));
  return [
    "new",
    "--attach",
    `--repo=${repo}`,
    ...(brief ? [`--prompt=${brief}`] : []),
    ...(name.trim() ? ["--", name] : []),
  ];
}

async function askAttach(host: string | null): Promise<string[]> {
  const tasks = host
    ? await askHost(host, Tasks, ["list", "--all", "--json"])
    : knownRepos().flatMap((repo) => listTasks(repo).map(({ name }) => ({ name, repo: repo.root })));
  if (tasks.length === 0) throw failed("no-task", "There are no tasks yet.", "Start one with: wt task");
  const { name, repo } = await search(
    "Task?",
    tasks.map((task) => ({ value: task, label: printable(`${task.name} · ${basename(task.repo)}`) })),
  );
  return ["attach", `--repo=${repo}`, "--", name];
}

async function openShell(host: string | null): Promise<number> {
  const repo = await search("In which folder?", [{ value: "", label: "home" }, ...(await repoChoices(host))]);
  const target = { kind: "shell", repo: repo || null } as const;
  const { row, remarks } = await (host ? openHostRow(host, target) : openSideRow(target));
  remark(remarks);
  if (host) return visit(host, target, row);
  if (row) await focusRow(row);
  return 0;
}

/** The repository you are in, or its namesake on the host, comes first. */
async function repoChoices(host: string | null): Promise<{ value: string; label: string; hint: string }[]> {
  const here = locate(process.cwd())?.repo.root;
  const roots = host
    ? (await askHost(host, Repos, ["repos", "--json"])).map(({ path }) => path)
    : [...new Set([...(here ? [here] : []), ...knownRepos().map(({ root }) => root)])];
  const isHere = (root: string): number => Number(basename(root) === basename(here ?? ""));
  return roots
    .sort((a, b) => isHere(b) - isHere(a))
    .map((root) => ({ value: root, label: printable(basename(root)), hint: printable(root) }));
}

/** A list that narrows as the person types. */
async function search<Value>(message: string, options: prompts.Option<Value>[]): Promise<Value> {
  const filter = (typed: string, { label = "" }: prompts.Option<Value>): boolean =>
    label.toLowerCase().includes(typed.toLowerCase());
  const validate = (value: unknown): string | undefined => (value === undefined ? "Nothing matches." : undefined);
  return answered(await prompts.autocomplete({ message, options, filter, validate, maxItems: 10, output }));
}

function nameProblem(typed: string | undefined): string | undefined {
  try {
    if (typed?.trim()) checkedName(typed);
  } catch (error) {
    return asWtError(error).details.next;
  }
}

function answered<Value>(answer: Value | typeof prompts.CANCEL_SYMBOL): Value {
  if (!prompts.isCancel(answer)) return answer;
  throw failed("cancelled", "Cancelled; nothing was made.", "Start again with: wt task");
}
