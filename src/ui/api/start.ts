// `wt new` and `wt compare`, from the page.

import * as v from "valibot";
import { locate } from "../../git/repo.ts";
import { failed } from "../../platform/errors.ts";
import { withTilde } from "../../platform/paths.ts";
import { hostAliases } from "../../remote/hosts.ts";
import { definedNames } from "../../runtimes/runtimes.ts";
import { TASK_AGENTS } from "../../tasks/settings.ts";
import { tokensOf } from "../../workflow/attempts/rank.ts";
import { reposAround } from "../live/survey.ts";
import type { Input, NewTaskForm, Output } from "../protocol.ts";
import { runCommand } from "./command.ts";
import type { Context } from "./context.ts";

const Named = v.object({ name: v.string() });
const Figure = v.nullable(v.number());
const Compared = v.object({
  id: v.string(),
  name: v.string(),
  verdict: v.string(),
  reasons: v.array(v.string()),
  checks: v.array(v.object({ name: v.string(), state: v.string() })),
  files: Figure,
  insertions: Figure,
  deletions: Figure,
  seconds: Figure,
  usage: v.object({ input_tokens: Figure, cached_input_tokens: Figure, output_tokens: Figure, cost_usd: Figure }),
  rule: v.nullable(v.string()),
});

/** The repo that `wt ui` was started in comes first. */
export function choicesFor({ cwd }: Context): Output<"choices"> {
  const here = locate(cwd)?.repo.root;
  const roots = reposAround(cwd)
    .map(({ root }) => root)
    .sort((a, b) => Number(b === here) - Number(a === here));
  return {
    repos: roots.map((root) => ({ root, label: withTilde(root) })),
    agents: [...TASK_AGENTS, ...definedNames()],
    hosts: hostAliases(),
  };
}

export async function start(wanted: NewTaskForm, context: Context): Promise<Output<"start">> {
  const { repo, name, brief, agents, attempts, base, check, land } = wanted;
  if (!reposAround(context.cwd).some(({ root }) => root === repo))
    throw failed("no-repo", `${repo} is not a known repository.`, "Start wt ui in it.");
  const flags = {
    ...{ repo, base, land, verify: check, agent: agents.join() },
    attempts: attempts > 1 && attempts,
    "prompt-file": brief !== "" && "-",
  };
  const line = { words: ["new"], flags, operands: name ? [name] : [], input: brief };
  const { value, remarks } = await runCommand(line, v.union([v.array(Named), Named]), context);
  return { names: [value].flat().map((task) => task.name), remarks };
}

export async function compare({ repo, name }: Input<"compare">, context: Context): Promise<Output<"compare">> {
  const line = { words: ["compare"], flags: { repo: context.monitor.watchAt(repo).repo.root }, operands: [name] };
  const { value, remarks } = await runCommand(line, v.array(Compared), context);
  return { attempts: value.map(({ usage, ...attempt }) => ({ ...attempt, tokens: tokensOf({ usage }) })), remarks };
}
