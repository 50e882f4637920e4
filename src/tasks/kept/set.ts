// Which kept work a name covers, where that is a set's.

import type { Repo } from "../../git/repo.ts";
import { runnerOf } from "../../model/leases.ts";
import { isInSet, memberLabel, setRecords } from "../../model/sets.ts";
import { type StoredTask, storedTask } from "../../model/tasks.ts";
import { refused } from "../../platform/errors.ts";
import { shellLine } from "../../platform/shell-quote.ts";
import { recoverMembers, repoOfMember } from "../set.ts";
import { findTask } from "../task.ts";
import { findKept, requireAllRestorable } from "./restore.ts";
import { listKept, readKept } from "./shelf.ts";

/** `typed` is a name or an id, and `member` is set where it is one of a set. */
export type KeptChoice = { repo: Repo; typed: string; member?: StoredTask };

/** For each name, what comes back. Throws the refusal that any of it would meet. */
export async function keptToRestore(
  repo: Repo,
  names: string[],
  { as, only }: { as?: string; only: boolean },
): Promise<{ covers: KeptChoice[][]; remarks: string[] }> {
  const [covers, remarks] = [new Map<string, KeptChoice[]>(), new Set<string>()];
  for (const typed of names) {
    const found = await keptOfSet(repo, typed, only);
    const [first = { repo, typed }] = found.choices;
    covers.set(findKept(first.repo, first.typed)[0], found.choices);
    for (const text of found.remarks) remarks.add(text);
  }
  const wanted = [...covers.values()].flat();
  for (const { member } of wanted) if (member) requireNoAgent(member);
  await requireAllRestorable(wanted, as);
  return { covers: [...covers.values()], remarks: [...remarks] };
}

/** A name means every removal of it in this repo, and the rest of the set that was removed last. */
export async function keptToPurge(repo: Repo, names: string[], only: boolean): Promise<{ repo: Repo; id: string }[]> {
  const all = new Map<string, { repo: Repo; id: string }>();
  for (const typed of names) {
    const { choices } = await keptOfSet(repo, typed, only);
    const isKeptHere = choices.some((choice) => choice.repo.root === repo.root);
    for (const one of isKeptHere ? [{ repo, typed }, ...choices] : choices)
      for (const id of findKept(one.repo, one.typed)) all.set(`${one.repo.root}/${id}`, { repo: one.repo, id });
  }
  return [...all.values()];
}

/**
 * What is kept of this name's set, in order, or else the name alone. A member that is still here stands for the others.
 * The remarks name the members that cannot come back.
 */
async function keptOfSet(
  repo: Repo,
  typed: string,
  only: boolean,
): Promise<{ choices: KeptChoice[]; remarks: string[] }> {
  const live = only ? undefined : findTask(repo, typed);
  const standsIn = live && setRecords(live).some(({ phase }) => phase === "removed") ? live : undefined;
  const named = standsIn ?? storedTask(readKept(repo, findKept(repo, typed)[0])?.record.id ?? null);
  if (!named || !isInSet(named)) return { choices: [{ repo, typed }], remarks: [] };
  if (only) return { choices: [{ repo, typed, member: named }], remarks: [] };
  await recoverMembers(named);
  const [choices, remarks]: [KeptChoice[], string[]] = [[], []];
  for (const member of setRecords(named).filter(({ phase }) => phase === "removed")) {
    const place = repoOfMember(member);
    const kept = place && listKept(place).find(({ record }) => record.id === member.id);
    if (place && kept) choices.push({ repo: place, typed: kept.id, member });
    else remarks.push(`Nothing is kept of its part in ${memberLabel(member)}.`);
  }
  return choices.length > 0 ? { choices, remarks } : { choices: [{ repo, typed }], remarks: [] };
}

/** An agent is given its folders when it starts. */
function requireNoAgent(member: StoredTask): void {
  const running = setRecords(member).find((other) => other.phase === "open" && runnerOf(other));
  if (!running) return;
  throw refused(
    "in-use",
    `The agent of "${running.name}" is open in ${memberLabel(running)}, and would not know of its part in ${memberLabel(member)}.`,
    `End it first, which keeps its conversation: ${shellLine(["wt", "stop", running.name, "-r", running.root])}`,
  );
}
