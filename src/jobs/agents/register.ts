// Gives a name to a session: one that exists, or one that is started for it.

import { join } from "node:path";
import { mainCheckout, type Repo } from "../../git/repo.ts";
import { failed, usage } from "../../platform/errors.ts";
import { scratchFolder } from "../../platform/scratch-folder.ts";
import { transaction } from "../../platform/store/store.ts";
import type { Policy, RuntimeName } from "../../runtimes/runtime.ts";
import { isAgent } from "../../runtimes/runtime.ts";
import { headlessOf } from "../../runtimes/runtimes.ts";
import { nameFrom, TASK_NAME } from "../../tasks/name.ts";
import { ACTIONS, type Action, errorOf } from "../queue/job.ts";
import { explainFailure } from "../run/failures.ts";
import { startupPrompt } from "../run/prompt.ts";
import { runTurn } from "../run/turn.ts";
import { requireSnapshot, requireTemplate } from "../templates/catalog.ts";
import { policyProblem } from "./admission.ts";
import { type Agent, findAgent, saveAgent } from "./records.ts";

/** What is left out comes from the template, then from the agent that has this name now, then from the defaults. */
export type Registration = {
  name: string;
  runtime: RuntimeName;
  role?: string;
  capabilities: Action[];
  policy?: Policy;
  template?: string;
  model?: string;
};

type Profile = Omit<Agent, "used_at">;

const GREETING_MS = 300_000;

/** `reference` is a session's id or name, `last`, or for `shell` the command. */
export function subscribeAgent(repo: Repo, wanted: Registration, reference: string): Agent {
  const { runtime, template, role, capabilities } = wanted;
  if (reference.trim() === "") throw usage("bad-value", "--session is empty.", "Give a session, or a shell command.");
  if (template && requireSnapshot(template).source.kind !== "builtin" && !(role && capabilities.length > 0)) {
    const message = `The template ${template} does not say what an existing session may do.`;
    throw usage("missing-argument", message, "Pass --role and --capability.");
  }
  const { resolveSession } = headlessOf(runtime);
  const session = resolveSession(reference, process.cwd()) ?? resolveSession(reference, mainCheckout(repo));
  if (session === null) {
    const which = reference === "last" ? `in ${mainCheckout(repo)}` : `"${reference}"`;
    const next = `Start one with: wt agent start ${wanted.name} --runtime ${runtime}`;
    throw failed("unknown-session", `${runtime} has no session ${which}.`, next);
  }
  return transaction(() => saveAgent({ ...profileOf(repo, wanted), session }));
}

export async function startAgent(
  repo: Repo,
  wanted: Registration,
  { replace, signal }: { replace: boolean; signal: AbortSignal },
): Promise<Agent> {
  const profile = profileOf(repo, wanted);
  if (!replace && findAgent(profile.name)) {
    const next = `Give it a new session with --replace, or another repo with: wt agent allow ${profile.name}`;
    throw failed("agent-exists", `There is an agent ${profile.name} already.`, next);
  }
  return saveAgent({ ...profile, session: await greet(profile, mainCheckout(repo), signal) });
}

/** Takes one turn in a new session, which shows that the runtime answers. Returns the session's id. */
export async function greet(agent: Profile, cwd: string, signal: AbortSignal): Promise<string | null> {
  const { name, runtime, autonomy_policy: policy, model } = agent;
  using scratch = scratchFolder();
  const promptFile = join(scratch.path, "prompt.md");
  const session = isAgent(runtime) ? null : agent.session;
  const turn = { prompt: startupPrompt(agent), cwd, policy, model, session, fork: false, promptFile };
  const outcome = await runTurn(runtime, turn, { signal, timeoutMs: GREETING_MS });
  if (outcome.ended !== "exit") {
    throw failed("no-answer", `${runtime} was stopped before it answered for ${name}.`, "Run the command again.");
  }
  if (outcome.failure) throw explainFailure(agent, outcome.failure, "run the command again.");
  return outcome.session;
}

function profileOf(repo: Repo, wanted: Registration): Profile {
  const { runtime } = wanted;
  const name = checkedAgentName(wanted.name);
  const before = findAgent(name);
  const named = wanted.template === undefined ? undefined : requireTemplate(wanted.template);
  const source = named && requireSnapshot(named.id).source;
  const template = named ?? (before?.template ? requireTemplate(before.template) : undefined);
  // A built-in template is for every runtime, those of the settings too.
  const isForAll = template && requireSnapshot(template.id).source.kind === "builtin";
  if (template && !isForAll && !template.runtime_compatibility.includes(runtime)) {
    const next = `Choose one of: ${template.runtime_compatibility.join(", ")}.`;
    throw usage("wrong-runtime", `The template ${template.id} is not for ${runtime}.`, next);
  }
  const given = wanted.capabilities.length > 0 ? [...new Set(wanted.capabilities)] : undefined;
  const capabilities = given ?? named?.capabilities ?? before?.capabilities ?? [...ACTIONS];
  const same = before?.runtime === runtime ? before : undefined;
  const kept = Bun.deepEquals(same?.capabilities, capabilities) ? same?.autonomy_policy : undefined;
  const profile: Profile = {
    name,
    kind: "registered",
    runtime,
    session: null,
    role: wanted.role ?? (source?.kind === "builtin" ? source.role : before?.role) ?? "agent",
    capabilities,
    autonomy_policy: wanted.policy ?? kept ?? narrowestPolicy(runtime, capabilities),
    template: template?.id ?? null,
    model: wanted.model ?? same?.model ?? null,
    type: null,
    repos: [...(before?.repos ?? []), repo.root],
  };
  const problem = policyProblem(profile, null);
  if (problem) throw errorOf(problem);
  return profile;
}

function narrowestPolicy(runtime: RuntimeName, capabilities: Action[]): Policy {
  const onlyReads = !capabilities.includes("implement") && headlessOf(runtime).policies.includes("read-only");
  return onlyReads ? "read-only" : "workspace-write";
}

function checkedAgentName(typed: string): string {
  if (TASK_NAME.test(typed.toLowerCase())) return typed.toLowerCase();
  const next = `Use up to 63 letters, digits, dashes and underscores: ${nameFrom(typed) || "lead"}`;
  throw usage("bad-name", `"${typed}" cannot name an agent.`, next);
}
