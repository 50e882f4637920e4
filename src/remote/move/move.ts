// Moves tasks between two machines. It runs on the person's own, which may be either side or neither.
//
//   offer, check     nothing changes
//   pack             the sender stops the agents
//   carry, build     the receiver makes a copy in which nothing may run, and reads it back
//   release          the sender notes that the tasks have left: from this one write on they are the receiver's
//   open, clear      the receiver starts the agents, and the sender removes its copies
//
// Before `release` a second try begins again, and replaces the copy. After it, the sender's note leads a second try
// straight to the last two steps.

import type { Repo } from "../../git/repo.ts";
import { newId } from "../../model/ids.ts";
import { failed, hasCode, messageOf, refused, usage } from "../../platform/errors.ts";

import { repoCommands } from "../../tasks/trust.ts";
import { closeHostRow, openHostRow } from "../host-row.ts";
import { sendClone } from "./bases.ts";
import { type Gives, type Holdings, MOVE_PROTOCOL, type MoveSide, type Offer } from "./calls.ts";
import { carry, type OnProgress } from "./cargo.ts";
import { outdatedHost } from "./connection.ts";
import { findClone } from "./welcome.ts";

export type MoveRequest = {
  /** The repository on the sending side, and on the receiving one where it has another name. */
  repo: string | null;
  into: string | null;
  names: string[];
  now: boolean;
  withIgnored: boolean;
  noRow: boolean;
  mayClone(repo: Repo, host: string): Promise<boolean>;
  onNews(text: string): void;
  onProgress?: () => OnProgress;
};

/** As `--json` prints it. `from` and `host` are null for this machine. */
export type Moved = Gives<"open">["tasks"][number] & {
  from: string | null;
  host: string | null;

  left_behind: string[];
};

type Released = Offer["left"][number] & { leftBehind: string[] };

/** `report` is called before the sender's copies go, if this command would end with one of their rows. */
export async function moveTasks(
  from: MoveSide,
  to: MoveSide,
  request: MoveRequest,
  report: (moved: Moved[], remarks: string[]) => void,
): Promise<string[]> {
  const { repo, names, withIgnored } = request;
  const greeting = Promise.all([greet(from), greet(to)]);
  const offering = from.call("offer", { repo, names, withIgnored });
  offering.catch(() => {});
  const [here, there] = await greeting;
  if (here === there)
    throw usage("same-machine", `${nameOf(from)} and ${nameOf(to)} are one machine.`, "Name another: wt hosts");
  const offer = await offering;
  const elsewhere = offer.left.find(({ peer }) => peer !== to.host);
  if (elsewhere) {
    const { name, peer } = elsewhere;
    const line = peer === null ? "move" : `-H ${peer} move`;
    throw refused("moved", `"${name}" has moved to ${peer ?? "this machine"}.`, `Move it from there, with wt ${line}.`);
  }
  const earlier = offer.left.map((task) => ({ ...task, leftBehind: [] }));
  const released = [...earlier, ...(offer.tasks.length > 0 ? await handOver(from, to, offer, request) : [])];

  const clear = (): Promise<string[]> => clearSender(from, released);
  const clearing = offer.holdsCaller ? null : clear();
  const opensRow = to.host !== null || !request.noRow;
  const opened = await to.call("open", { tasks: released, opensRow }).catch(async (error: unknown) => {
    await clearing;
    throw unfinished(error, to);
  });
  const remarks = [...opened.remarks, ...((await clearing) ?? [])];
  const moved: Moved[] = [];
  for (const { id, isActive, leftBehind } of released) {
    const task = opened.tasks.find((one) => one.id === id);
    if (!task) continue;
    const target = { kind: "task", repo: task.repo, name: task.name } as const;
    const shown = to.host !== null && isActive && !request.noRow ? await openHostRow(to.host, target) : null;
    remarks.push(...(shown?.remarks ?? []));
    moved.push({
      ...task,
      from: from.host,
      host: to.host,
      row: shown?.row ?? (to.host === null ? task.row : null),
      left_behind: leftBehind,
    });
  }
  report(moved, remarks);
  return clearing ? [] : clear();
}

async function handOver(from: MoveSide, to: MoveSide, offer: Offer, request: MoveRequest): Promise<Released[]> {
  const holdings = await checkReceiver(from, to, offer, request);
  for (const { name } of offer.tasks.filter(({ isBusy }) => isBusy && !request.now))
    request.onNews(`Waiting for the agent of ${name} to finish its turn. With --now it would not.`);
  const token = newId();
  let packed: Gives<"pack">;
  try {
    packed = await from.call("pack", { holdings, now: request.now });
    const { sizes, repos, tasks } = packed;
    const read = async (item: number, offset: number, length: number): Promise<Uint8Array | undefined> =>
      (await from.call("read", { item, offset, length })).bytes;
    await carry({ sizes, repos, tasks }, read, to, request.onProgress?.());
    await to.call("build", { token, trusted: offer.repos.map((sent) => trustedHere(sent, from, to)) });
  } catch (error) {
    await to.call("discard", {}).catch(() => {});
    throw isCut(error) ? failed("connection-lost", `${cause(error)} Nothing has moved.`, AGAIN) : error;
  }
  try {
    await from.call("release", { token, to: to.host });
  } catch (error) {
    // With no answer, only the sender knows whether it has let go.
    if (isCut(error)) throw failed("connection-lost", cause(error), AGAIN);
    await to.call("discard", {}).catch(() => {});
    throw error;
  }
  return offer.tasks.map(({ id, name, isActive, repo }, index) => ({
    ...{ id, name, isActive, token, peer: to.host, root: offer.repos[repo]?.root ?? "" },
    leftBehind: packed.tasks[index]?.leftBehind ?? [],
  }));
}

async function checkReceiver(from: MoveSide, to: MoveSide, offer: Offer, request: MoveRequest): Promise<Holdings> {
  const given = { offer, from: from.host, into: request.into, opensRow: to.host !== null || !request.noRow };
  const holdings = await to.call("check", given);
  const lacking = offer.repos.filter((_, index) => holdings.repos[index]?.root == null);
  for (const sent of lacking) {
    const ours = to.host === null ? null : ourClone(sent, from);
    const lacks = `${nameOf(to)} has no repository named "${sent.name}".`;
    if (!ours || to.host === null) throw failed("no-repo", lacks, "Clone it there, or name a clone with --into.");
    if (!(await request.mayClone(ours, to.host)))
      throw refused("no-clone", lacks, "Pass --clone to make one from ours, or name a clone there with --into.");
    request.onNews(`Made the clone ${to.host}:${await sendClone(ours, to, request.onProgress?.())}`);
  }
  return lacking.length > 0 ? to.call("check", given) : holdings;
}

/** A failure here leaves only a copy in which nothing runs. */
async function clearSender(from: MoveSide, released: Released[]): Promise<string[]> {
  try {
    const { remarks } = await from.call("clear", { ids: released.map(({ id }) => id) });
    for (const { root, name } of released)
      if (from.host !== null) remarks.push(...(await closeHostRow(from.host, { kind: "task", repo: root, name })));
    return remarks;
  } catch (error) {
    return [`The old copy on ${nameOf(from)} is not removed yet: ${cause(error)} ${AGAIN}`];
  }
}

/** Returns what tells that machine from others. */
async function greet(side: MoveSide): Promise<string> {
  const { protocol, version, machine } = await side.call("hello", {});
  if (protocol === MOVE_PROTOCOL) return machine;
  if (protocol < MOVE_PROTOCOL) throw outdatedHost(nameOf(side));
  throw failed(
    "protocol-mismatch",
    `wt ${version} on ${nameOf(side)} is newer than this one.`,
    "Update this machine: wt update",
  );
}

function ourClone(sent: Offer["repos"][number], from: MoveSide): Repo | null {
  return findClone(sent, from.host === null ? sent.root : null);
}

/** The fingerprints of the repository's commands that the person has allowed on this machine. */
function trustedHere(sent: Offer["repos"][number], from: MoveSide, to: MoveSide): string[] {
  const repo = to.host === null ? null : ourClone(sent, from);
  return repo ? repoCommands(repo).flatMap(({ trusted, fingerprint }) => (trusted ? fingerprint : [])) : [];
}

const AGAIN = "Run the same command again: it finishes the move.";

function unfinished(error: unknown, to: MoveSide): unknown {
  if (!isCut(error)) return error;
  return failed(
    "connection-lost",
    `${cause(error)} The task belongs to ${nameOf(to)} now, and may not have started there.`,
    AGAIN,
  );
}

function isCut(error: unknown): boolean {
  return hasCode(error, "connection-lost");
}

function cause(error: unknown): string {
  return messageOf(error).replace(" The command may still finish there.", "");
}

function nameOf({ host }: MoveSide): string {
  return host ?? "this machine";
}
