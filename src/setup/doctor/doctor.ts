import { mapParallel } from "../../platform/parallel.ts";
import { cmuxChecks } from "../../rows/cmux/index.ts";
import { AGENT_NAMES } from "../../runtimes/registry.ts";
import { definedNames } from "../../runtimes/runtimes.ts";
import { checkAgent } from "./agents.ts";
import { type DoctorCheck, type DoctorFinding, failureFrom, isHealthy } from "./finding.ts";
import { checkInstall, checkSettings } from "./install.ts";
import { checkJobs } from "./jobs.ts";
import { checkGh, checkGit, checkTmux } from "./programs.ts";
import { checkSpares } from "./spares.ts";
import { checkStore } from "./store.ts";
import { checkTasks } from "./tasks.ts";

export type Diagnosis = { ok: boolean; checks: DoctorCheck[]; fixed: string[] };

type Examination = [name: string, look: () => DoctorFinding[] | Promise<DoctorFinding[]>];

const MACHINE: Examination[] = [
  ["install", checkInstall],
  ["git", checkGit],
  ["tmux", checkTmux],
  ["gh", checkGh],
  ...AGENT_NAMES.map((agent): Examination => [agent, () => checkAgent(agent)]),
  ["runtimes", async () => (await Promise.all(definedNames().map(checkAgent))).flat()],
  ["cmux", cmuxChecks],
];
const NEEDING_THE_STORE: Examination[] = [
  ["settings", checkSettings],
  ["tasks", checkTasks],
  ["spares", checkSpares],
  ["jobs", checkJobs],
];

/** With `fix`, does the safe repairs and reports the state after them. */
export async function diagnose(fix: boolean): Promise<Diagnosis> {
  const fixed: string[] = [];
  const examine = async ([name, look]: Examination): Promise<DoctorFinding[]> => {
    try {
      const findings = await look();
      const repairs = fix ? findings.flatMap((finding) => finding.fix ?? []) : [];
      for (const repair of repairs) fixed.push(await repair());
      return repairs.length > 0 ? await look() : findings;
    } catch (error) {
      return [failureFrom(name, error)];
    }
  };
  // First and alone: a damaged store must be moved aside before anything here opens it.
  const store = await examine(["store", checkStore]);
  const examinations = isHealthy(store) ? [...MACHINE, ...NEEDING_THE_STORE] : MACHINE;
  // Two repairs may edit one file, so they take turns.
  const others = await mapParallel(examinations, examine, fix ? 1 : examinations.length);
  const checks = [...store, ...others.flat()].map(({ fix: _fix, ...check }) => check);
  return { ok: isHealthy(checks), checks, fixed };
}
