// Whether one registered agent could take a job now.

import { policyProblem } from "../../jobs/agents/admission.ts";
import type { Agent } from "../../jobs/agents/records.ts";
import { greet } from "../../jobs/agents/register.ts";
import { repoAt } from "../../jobs/repos.ts";
import { requireTemplate } from "../../jobs/templates/catalog.ts";
import { withTilde } from "../../platform/paths.ts";
import { lastLine, run } from "../../platform/process.ts";
import { isAgent } from "../../runtimes/runtime.ts";
import { headlessOf } from "../../runtimes/runtimes.ts";
import { checkProgram } from "./agents.ts";
import { attempt, type DoctorFinding, failure, ok } from "./finding.ts";

/** With `live`, the runtime is also asked for one answer, in a session of its own. */
export async function checkRegisteredAgent(agent: Agent, live: AbortSignal | null): Promise<DoctorFinding[]> {
  const { name, template, repos } = agent;
  const findings = [...(await checkRuntime(agent)), checkPolicy(agent)];
  if (template) findings.push(await attempt("template", () => requireTemplate(template).id));
  for (const root of repos) findings.push(await attempt("repo", () => withTilde(repoAt(root).root)));
  if (repos.length === 0) findings.push(failure("repo", "it may work in none", `wt agent allow ${name}`));
  if (live) findings.push(await attempt("live", () => greet(agent, repos[0] ?? "/", live).then(() => "it answered")));
  return findings;
}

async function checkRuntime({ name, runtime, session }: Agent): Promise<DoctorFinding[]> {
  if (!isAgent(runtime)) {
    const { code, stderr } = await run(["/bin/sh", "-n", "-c", session ?? ""]);
    const again = `wt agent subscribe ${name} --runtime shell --session <command>`;
    return [code === 0 ? ok("shell", "the command parses") : failure("shell", lastLine(stderr), again)];
  }
  const program = await checkProgram(runtime);
  const stored = session === null || headlessOf(runtime).resolveSession(session, "/") !== null;
  return [
    program.status === "absent" ? failure(runtime, program.message, `Install ${runtime}, or put it on PATH.`) : program,
    stored
      ? ok("session", session ?? "its first job starts one")
      : failure(
          "session",
          `${runtime} has no session ${session}`,
          `wt agent start ${name} --runtime ${runtime} --replace`,
        ),
  ];
}

function checkPolicy(agent: Agent): DoctorFinding {
  const problem = policyProblem(agent, agent.capabilities.includes("implement") ? "implement" : null);
  return problem ? failure("policy", problem.message, problem.next) : ok("policy", agent.autonomy_policy);
}
