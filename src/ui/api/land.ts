// `wt land`, from the page: the plan that the person confirms, and the landing of just that.

import { landByHand } from "../../daemon/by-hand.ts";
import { causesIn } from "../../landing/gate/gate.ts";
import type { LandingReport } from "../../landing/report.ts";
import { openRoute, usualRoute } from "../../landing/routes.ts";
import { type LandingSettings, landingSettings } from "../../landing/settings.ts";
import { groupOf, membersOf } from "../../model/groups.ts";
import { memberLabel } from "../../model/sets.ts";
import { failed } from "../../platform/errors.ts";
import { fingerprint } from "../../platform/fingerprint.ts";
import { runSync } from "../../platform/process.ts";
import { openAgentOf } from "../../sessions/steering/agent.ts";
import { coveredBy, leadTask } from "../../tasks/set.ts";
import { childrenOf } from "../../tasks/stack.ts";
import { readState } from "../../tasks/status/status.ts";
import type { Task } from "../../tasks/task.ts";
import { verifyCommands } from "../../tasks/trust.ts";
import { problemFrom, withoutFlags } from "../problem.ts";
import type { LandOutcome, LandPlan } from "../protocol.ts";
import { type Context, changedSince } from "./context.ts";
import { failuresAmong, itemsFor } from "./inspect.ts";

type Part = LandPlan["parts"][number] & { id: string; settings: LandingSettings; trusted: boolean };

export async function planOf(task: Task): Promise<Omit<LandPlan, "parts"> & { parts: Part[] }> {
  const parts = await Promise.all((await coveredBy(task)).map(partOf));
  const attempts = groupOf(task, "attempts");
  const rivals = (attempts ? membersOf(attempts) : []).filter(({ id, phase }) => id !== task.id && phase === "open");
  const names = (tasks: { name: string }[]): string => tasks.map(({ name }) => name).join(", ");
  const children = childrenOf(task);
  const others = [
    rivals.length > 0 && `Its rivals are stopped and removed, restorably: ${names(rivals)}.`,
    children.length > 0 && `These are built on it, and move to its base: ${names(children)}.`,
  ].filter((text) => text !== false);
  const closing = openAgentOf(leadTask(task)) ? ["Its agent is closed, if it is idle."] : [];
  return { parts, consequences: [...closing, ...others], seen: fingerprint(JSON.stringify([parts, others])) };
}

/** Goes on if the page is closed. Nobody is asked to trust a repo's checks here: that takes `wt trust`. */
export async function land(task: Task, seen: string, ticket: string, context: Context): Promise<LandOutcome> {
  const { repo, id, name } = task;
  const { monitor, cwd, signal } = context;
  if (monitor.landings.has(id)) throw failed("landing", `${name} is being landed already.`, "Let that finish.");
  const onProgress = (step: string): void => void monitor.landings.set(id, step.replace(`${name}: `, ""));
  const tell = (text: string, isOpen: boolean): void =>
    monitor.addNews({ ticket, text, open: isOpen ? { repo: repo.root, task: name, id } : null });
  onProgress("starting");
  try {
    const plan = await planOf(task);
    const own = plan.parts.find((part) => part.id === id);
    if (!own || plan.seen !== seen) throw changedSince(`What landing ${name} would do`);
    // It may wait for another landing, so the checks are named outright, and each head is looked at again at the gate.
    const verify = own.trusted && plan.parts.length === 1 ? own.checks : [];
    const confirm = (member: Task): void => {
      const { stdout } = runSync(["git", "--git-dir", member.gitDir, "rev-parse", `refs/heads/${member.branch}`]);
      const part = plan.parts.find((each) => each.id === member.id);
      if (part?.route === "local" && stdout.trim() !== part.head) throw changedSince(member.name);
    };
    const request = { settings: own.settings, close: true, confirm, cwd, signal, onProgress };
    const route = await openRoute(repo, own.route, { verify });
    const [report] = await Array.fromAsync(landByHand(repo, [name], route, request));
    if (!report) throw new Error(`The landing of "${name}" gave no report.`);
    tell(describe(report), report.outcome !== "landed");
    return outcomeOf(report);
  } catch (error) {
    tell(`${name} did not land. ${problemFrom(error).message}`, true);
    throw error;
  } finally {
    monitor.landings.delete(id);
  }
}

async function partOf(task: Task): Promise<Part> {
  const { repo, id } = task;
  const settings = landingSettings(repo);
  const [route, { standing }] = await Promise.all([usualRoute(repo, settings), readState(task)]);
  const { commands, trusted } =
    route === "local" ? await verifyCommands(repo, task.verify) : { commands: [], trusted: false };
  return {
    ...{ id, settings, route, trusted },
    label: memberLabel(task),
    method: settings.method ?? "squash",
    checks: commands,
    base: standing.base?.name ?? null,
    head: standing.tip?.commit ?? null,
    commits: standing.ahead ?? 0,
  };
}

function outcomeOf(whole: LandingReport): LandOutcome {
  const reports = whole.set ?? [{ ...whole, label: "" }];
  const obstacles = reports.flatMap(({ name, label, gate, reasons, outcome }) => {
    const plain = reasons.map((detail) => ({ state: "blocked" as const, detail: withoutFlags(detail), next: null }));
    const items = outcome === "landed" ? [] : gate ? itemsFor(causesIn(gate), name) : plain;
    return items.map((item) => (label ? { ...item, detail: `${label}: ${item.detail}` } : item));
  });
  const failures = reports.flatMap(({ checks, gate }) => failuresAmong(checks, gate?.head));
  return { outcome: whole.outcome, obstacles, failures, remarks: whole.remarks };
}

function describe(whole: LandingReport): string {
  const lines = (whole.set ?? [{ ...whole, label: "" }]).map(({ name, label, outcome, base, commit, reasons }) => {
    const who = label ? `${name} in ${label}` : name;
    if (outcome === "landed") return `Landed ${who} on ${base} as ${commit?.slice(0, 7)}.`;
    if (outcome === "empty") return `${who} has nothing to land on ${base}.`;
    return `${who} ${outcome === "pending" ? "has not landed yet" : "did not land"}: ${reasons.join("; ")}`;
  });
  return [...lines, ...whole.remarks].join(" ");
}
