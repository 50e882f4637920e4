// The result contract: what an agent must answer.
import * as v from "valibot";
import { describeIssue } from "../../platform/validate.ts";
import { AGENT_NAMES } from "../../runtimes/registry.ts";
import { POLICIES } from "../../runtimes/runtime.ts";
import { ACTIONS, DECISIONS, FAILURE_POLICIES, SYNTHESIS_RULES } from "../queue/job.ts";
import { Duration } from "../settings.ts";

const Text = v.pipe(
  v.string(),
  v.check((text) => text.trim() !== "", "must not be blank"),
);
const Strings = v.nullish(v.array(v.string()), []);
const Whole = v.pipe(v.number(), v.integer("must be a whole number"));

const Ephemeral = v.strictObject({
  runtime: v.picklist(AGENT_NAMES),
  model: v.optional(Text),
  template: v.optional(Text),
  role: v.optional(Text),
  capabilities: v.optional(v.array(v.picklist(ACTIONS))),
  autonomy_policy: v.optional(v.picklist(POLICIES), "read-only"),
});

const Delegation = v.strictObject({
  id: v.pipe(
    Text,
    v.maxLength(100),
    v.check((id) => id === id.trim() && !/[/\p{Cc}]/u.test(id), "must have no slash and no outer whitespace"),
  ),
  action: v.picklist(ACTIONS),
  prompt: Text,
  agent: v.optional(Text),
  ephemeral: v.optional(Ephemeral),
  deps: Strings,
  failure_policy: v.optional(v.picklist(FAILURE_POLICIES), "block_parent"),
  synthesis_rule: v.optional(v.picklist(SYNTHESIS_RULES), "summary"),
  quorum: v.optional(Whole),
  timeout: v.optional(Duration),
  retry: v.optional(v.pipe(Whole, v.minValue(0)), 0),
  fingerprint: v.optional(v.string()),
  artifacts: Strings,
  worktree: v.optional(v.string()),
  model: v.optional(v.string()),
  phase: v.optional(v.string()),
});

const JobAnswer = v.strictObject({
  decision: v.picklist(DECISIONS),
  summary: Text,
  findings: v.nullish(v.array(v.unknown()), []),
  changes_made: Strings,
  tests_run: Strings,
  needs: Strings,
  delegations: v.nullish(v.array(Delegation), []),
  artifact_body: v.optional(v.string()),
});

export type Delegation = v.InferOutput<typeof Delegation>;
export type JobAnswer = v.InferOutput<typeof JobAnswer>;
export type Checked = { answer: JobAnswer } | { problems: string[] };

const Labelled = v.object({ id: v.string() });

/** Gives every problem at once, since the agent has one turn to mend them. */
export function checkAnswer(data: unknown): Checked {
  const parsed = v.safeParse(JobAnswer, data);
  const problems = parsed.success ? relationProblems(parsed.output) : parsed.issues.map(describe);
  return parsed.success && problems.length === 0 ? { answer: parsed.output } : { problems };
}

function describe(issue: v.BaseIssue<unknown>): string {
  const [list, item, field, ...rest] = issue.path ?? [];
  if (list?.key !== "delegations" || !item || !field) return describeIssue(issue);
  const id = v.is(Labelled, item.value) ? item.value.id : "";
  return `${label(Number(item.key), id)}: ${describeIssue({ ...issue, path: [field, ...rest] })}`;
}

function label(index: number, id: string): string {
  return `delegations[${index}] (id ${JSON.stringify(id)})`;
}

function relationProblems({ delegations, artifact_body }: JobAnswer): string[] {
  const firstWithId = new Map(delegations.toReversed().map((delegation) => [delegation.id, delegation]));
  const stuck = waitingOnCycle(delegations);
  return delegations.flatMap((delegation, index) => {
    const { id, agent, ephemeral, deps, synthesis_rule, quorum = 0, artifacts } = delegation;
    const problems = [
      firstWithId.get(id) !== delegation && "id is used twice",
      !agent === !ephemeral && "exactly one of agent and ephemeral is required",
      ...deps.map((dep) => !firstWithId.has(dep) && `deps names ${JSON.stringify(dep)}, which is no sibling`),
      deps.includes(id) ? "deps names itself" : stuck.has(id) && "deps lead into a cycle",
      synthesis_rule === "quorum" &&
        (quorum < 1 || quorum > delegations.length) &&
        `quorum must be from 1 to ${delegations.length}`,
      artifacts.length > 0 && !artifact_body?.trim() && "artifacts needs artifact_body in the result",
    ];
    return problems.flatMap((problem) => (problem ? [`${label(index, id)}: ${problem}`] : []));
  });
}

/** What is left after taking away, again and again, those that wait for nothing that is left. */
function waitingOnCycle(delegations: Delegation[]): Set<string> {
  const waiting = new Map(delegations.map(({ id, deps }) => [id, deps]));
  for (let size = -1; size !== waiting.size; ) {
    size = waiting.size;
    for (const [id, deps] of waiting) if (!deps.some((dep) => waiting.has(dep))) waiting.delete(id);
  }
  return new Set(waiting.keys());
}
