// Lands the members of a set: no base moves until every member has passed its gate, and then they move in order.
// Git cannot move two repositories at once. So nothing is noted beforehand: each run finds what has landed, and goes on.

import { memberLabel } from "../../model/sets.ts";
import { asWtError } from "../../platform/errors.ts";
import { listSome } from "../../platform/text.ts";

import type { GateItem } from "../gate/gate.ts";
import { ATTEMPTS, blankLanding, type Landing, type MemberLanding, type Part, type Staged } from "../route.ts";
import { afterParent } from "../stacks/after-parent.ts";
import { gatherCompany } from "./company.ts";

/** A member in one attempt. `staged` is there for as long as it may still merge in that. `placed` is what its stack adds. */
type Entry = MemberLanding & { staged?: Staged; placed?: { remarks: string[]; base?: string | null } };

/** One result for each part, in order. It removes no task. */
export async function landTogether(parts: Part[]): Promise<MemberLanding[]> {
  const landed = new Map<string, Landing>();
  for (let count = 1; ; count++) {
    const { entries, moved } = await attempt(parts, landed);
    if (moved.length > 0 && count < ATTEMPTS) {
      for (const { task, request } of moved)
        request.onProgress?.(`${memberLabel(task)}: it or its base moved meanwhile`);
      continue;
    }
    for (const entry of moved)
      settle(entry, held(entry.landing, "it or its base moved each time it was checked", "Try again."));
    const unready = listSome(entries.filter(isUnready).map(({ task }) => memberLabel(task)));
    return entries.map(({ staged, placed, ...member }) => {
      const waits = staged && unready && member.landing.outcome !== "empty";
      const landing = waits ? held(member.landing, `it waits for ${unready}`, null) : member.landing;
      const remarks = [...(placed?.remarks ?? []), ...landing.remarks];
      return { ...member, landing: { ...landing, base: placed?.base ?? landing.base, remarks }, waits: !!waits };
    });
  }
}

/** `landed` gains whatever this attempt lands, since a later one would only know that it had. */
async function attempt(parts: Part[], landed: Map<string, Landing>): Promise<{ entries: Entry[]; moved: Entry[] }> {
  await using stack = new AsyncDisposableStack();
  const entries = parts.map((part): Entry => ({ ...part, landing: landed.get(part.task.id) ?? UNKNOWN }));
  const result = (...moved: Entry[]) => ({ entries, moved });
  const staged = (): (Entry & { staged: Staged })[] => entries.filter(isStaged);

  // Every command takes the bases' locks in the same order.
  for (const entry of entries.toSorted((a, b) => (a.task.root < b.task.root ? -1 : 1)))
    if (!landed.has(entry.task.id)) await guarded(entry, () => stage(entry, stack));
  if (entries.some(isUnready)) return result();

  const hasChange = staged().some(({ landing }) => landing.outcome !== "empty");
  const [first] = staged();
  if (!first || !hasChange) return result();
  if (staged().some((entry) => entry.staged.checks)) {
    const isBegun = entries.some(({ landing }) => landing.outcome === "landed");
    const all = new Map(staged().map((entry) => [entry.task.id, entry.staged]));
    const companyOf = await gatherCompany(first.task, all, { request: first.request, isBegun }, stack);
    for (const entry of staged()) await guarded(entry, async () => entry.staged.checks?.run(companyOf(entry.task.id)));
  }

  const moved: Entry[] = [];
  for (const entry of staged()) {
    await guarded(entry, async () => {
      const judged = await entry.staged.judge();
      if (judged === "again") moved.push(entry);
      else if (judged.outcome === "ready" || judged.outcome === "empty") entry.landing = judged;
      else settle(entry, judged);
    });
  }
  if (moved.length > 0 || entries.some(isUnready)) return result(...moved);

  first.request.signal?.throwIfAborted();
  for (const entry of staged()) {
    const merged = await entry.staged.merge().catch((error: unknown) => void fail(entry, error));
    if (merged === "again") return result(entry);
    if (merged) settle(entry, merged);
    if (isUnready(entry)) break;
    if (merged?.outcome !== "landed") continue;
    landed.set(entry.task.id, merged);
    entry.request.onProgress?.(`${memberLabel(entry.task)}: landed on ${merged.base} as ${merged.commit?.slice(0, 7)}`);
  }
  return result();
}

async function stage(entry: Entry, stack: AsyncDisposableStack): Promise<void> {
  const { task, route, request } = entry;
  const onProgress = (step: string): void => request.onProgress?.(`${memberLabel(task)}: ${step}`);
  const placed = await afterParent(entry);
  if ("reason" in placed) return settle(entry, held({ ...UNKNOWN, base: task.base ?? "" }, placed.reason, placed.next));
  entry.placed = placed;
  const staged = await route.stage(placed.task, { ...request, onProgress, keep: true }, stack);
  if (!("outcome" in staged)) Object.assign(entry, { staged, landing: staged.known });
  else entry.landing = staged;
  if (entry.landing.outcome === "landed") onProgress("had landed already");
}

/** One member's failure must not hide what became of the others. */
async function guarded(entry: Entry, work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    entry.request.signal?.throwIfAborted();
    fail(entry, error);
  }
}

function fail(entry: Entry, error: unknown): void {
  Object.assign(entry, { staged: undefined, error: asWtError(error) });
}

function settle(entry: Entry, landing: Landing): void {
  Object.assign(entry, { staged: undefined, landing });
}

function isStaged(entry: Entry): entry is Entry & { staged: Staged } {
  return entry.staged !== undefined;
}

function isUnready({ staged, error, landing: { outcome } }: Entry): boolean {
  return !staged && (error !== undefined || outcome === "pending" || outcome === "blocked");
}

function held(landing: Landing, detail: string, next: string | null): Landing {
  const item: GateItem = { condition: "route", state: "pending", detail, next };
  const { head = "", reasons = [], checklist = [] } = landing.gate ?? {};
  const gate = { verdict: "pending" as const, head, reasons: [detail, ...reasons], checklist: [item, ...checklist] };
  return { ...landing, outcome: "pending", gate };
}

const UNKNOWN = blankLanding("pending", "");
