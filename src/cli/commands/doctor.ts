import { mainCheckout } from "../../git/repo.ts";
import { EXIT } from "../../platform/errors.ts";
import { counted, printable } from "../../platform/text.ts";
import { type Diagnosis, diagnose } from "../../setup/doctor/doctor.ts";
import type { DoctorCheck } from "../../setup/doctor/finding.ts";
import { resolveRepo } from "../../tasks/repos.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, repoFlag } from "../kit/flags.ts";
import { answer, type Style } from "../kit/output.ts";
import { type Cell, renderTable } from "../kit/table.ts";

const STYLES: Record<DoctorCheck["status"], Style> = { ok: "green", absent: "dim", warning: "yellow", failed: "red" };

export const doctorArguments = {
  fix: { type: "boolean", description: "Do the repairs that can lose nothing" },
  repo: repoFlag,
  json: jsonFlag,
} as const;

export default command({
  description: "Check this machine's set-up, and say how to repair it",
  details: "Exits 1 if a check fails. A warning, or an optional program that is absent, is not a failure.",
  examples: ["wt doctor", "wt doctor --fix"],
  args: doctorArguments,
  async run({ fix, repo, json }) {
    if (repo !== undefined) process.chdir(mainCheckout(resolveRepo(repo)));
    const diagnosis = await diagnose(fix);
    answer(json, diagnosis, render);
    return diagnosis.ok ? 0 : EXIT.failed;
  },
});

function render({ checks, fixed }: Diagnosis): string {
  return [...fixed.map(printable), renderChecks(checks)].join("\n");
}

export function renderChecks(checks: DoctorCheck[]): string {
  const rows = checks.flatMap(({ name, status, message, repair }): Cell[][] => [
    [{ text: status, style: STYLES[status] }, name, message],
    ...(repair ? [["", "", { text: `-> ${repair}`, style: "cyan" as const }]] : []),
  ]);
  const count = (status: DoctorCheck["status"]): number => checks.filter((check) => check.status === status).length;
  const total = `${counted(count("failed"), "failure")}, ${counted(count("warning"), "warning")}.`;
  return [renderTable(["status", "check", "finding"], rows), total].join("\n");
}
