// Who is at work in a task. Whoever changes a worktree holds a lease, which counts only while its process lives.
//
//   present   an open session, `wt run`, a landing's checks    refused by nothing
//   read      an ask or review job                             refused by write
//   write     an implement job, sync, undo, rename, removal,      refused by read, write, and a session that is
//             a landing's last step                            working or waiting

import { refused } from "../platform/errors.ts";
import { isWithin, realPath } from "../platform/paths.ts";
import type { ProcessIdentity } from "../platform/process-identity.ts";
import { inspectProcess, isAlive, mayDescendFrom, thisProcess } from "../platform/process-identity.ts";
import { store, transaction } from "../platform/store/store.ts";
import { agentsIn } from "../runtimes/processes.ts";
import { stateWithHelpers } from "./agent-state.ts";
import { newId } from "./ids.ts";
import type { AgentState, Session } from "./sessions.ts";
import { sessionsOf } from "./sessions.ts";
import { openMembersAround } from "./sets.ts";

export type LeaseMode = "present" | "read" | "write";

export type Holder = ProcessIdentity & {
  key: string;
  mode: LeaseMode;
  /** Completes "it is in use by …": "claude", "job-12", "wt sync". */
  label: string;
  since: string;
  /** A session's record is its lease. */
  session?: Session & { state: AgentState };
};

type Held = { id: string; name: string; path: string | null };
type Row = Omit<Holder, "session"> & { tree: string | null };

/** How long a row's shell may take to get as far as `wt run`. */
const LONGEST_START_MS = 10_000;

/** The first holder that stands in the way of a lease. Pure. */
export function refuserOf<Known extends { mode: LeaseMode; session?: { state: AgentState } }>(
  wanted: LeaseMode,
  holders: Known[],
): Known | undefined {
  return holders.find(({ mode, session }) => {
    if (wanted !== "write") return wanted === "read" && mode === "write";
    return mode !== "present" || session?.state === "working" || session?.state === "waiting";
  });
}

/** The agent of a set is at work in every member. */
export function holdersOf({ id }: Pick<Held, "id">): Holder[] {
  const [lead] = openMembersAround(id);
  const shared = lead && lead.id !== id ? ownHolders(lead.id) : [];
  return [...ownHolders(id), ...shared.filter(({ key, session }) => (session ? !session.job : key.startsWith("run:")))];
}

/** A job's agent may outlive its worker, and the lease holds while either lives. */
function ownHolders(id: string): Holder[] {
  const rows = store()
    .query<Row, [string]>(
      `SELECT key, mode, label, leases.pid, leases.started, taken_at AS since, tree
     FROM leases LEFT JOIN job_claims USING (job) WHERE task = ? AND leases.pid != 0`,
    )
    .all(id);
  const leases = rows.filter((row) => isAlive(row) || (row.tree !== null && isAlive(JSON.parse(row.tree))));
  const sessions = sessionsOf({ id }).filter(({ job }) => !leases.some(({ label }) => label === job));
  return [...leases, ...sessions.flatMap(sessionHolder)];
}

/** The holders, or failing those, any agent without hooks that was started there by hand. */
export function occupantsOf(task: Held, except: (holder: Holder) => boolean = () => false): Holder[] {
  const holders = holdersOf(task).filter((holder) => !except(holder));
  return holders.length > 0 || task.path === null
    ? holders
    : agentsRunningIn(task.path).filter((found) => !except(found));
}

/** What keeps this process from a lease. An agent's own commands in its own task pass. */
export function obstacleToLease(task: Held, mode: LeaseMode): Holder | undefined {
  return refuserOf(
    mode,
    holdersOf(task).filter((holder) => !isCaller(holder, task)),
  );
}

/** Whether this process is a command of the agent or job that holds the lease. */
export function isCaller({ key, label, session, ...holder }: Holder, { id, path }: Held): boolean {
  if (key.startsWith("job:")) return process.env.WT_JOB_ID === label;
  if (!session) return key.startsWith("run:") && mayDescendFrom(holder);
  // One server may run many sessions, so descending from it is not enough.
  const isNamed = Object.values(process.env).includes(session.id);
  const folders = [path, ...openMembersAround(id).map((member) => member.path)];
  return (isNamed || folders.some((folder) => folder && isWithin(realPath("."), folder))) && mayDescendFrom(holder);
}

/** For a command: refuses, with exit 3, where a job would wait. Release it with `using`. */
export function takeLease(task: Held, mode: LeaseMode, label: string, key = `command:${newId()}`): Disposable {
  transaction(() => {
    const holder = obstacleToLease(task, mode);
    if (holder)
      throw refused("in-use", `"${task.name}" is in use: ${describeHolder(holder)}.`, adviceAbout(holder, task.name));
    saveLease(task.id, { key, mode, label, ...thisProcess() });
  });
  return {
    [Symbol.dispose]() {
      try {
        store().run("DELETE FROM leases WHERE key = ? AND pid = ?", [key, process.pid]);
      } catch {
        // The work is done, and a full disk must not hide how it went. The lease ends with this process.
      }
    },
  };
}

/** Call it in the transaction that found no obstacle. With `job`, it lasts as long as that job's claim. */
export function saveLease(
  task: string,
  { key, mode, label, pid, started }: Omit<Holder, "since">,
  job: number | null = null,
): void {
  store()
    .query(
      "INSERT OR REPLACE INTO leases (key, task, mode, label, pid, started, job, taken_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    )
    .run(key, task, mode, label, pid, started, job, new Date().toISOString());
}

/** The key of `wt run`'s lease. Two agents must not resume one session, so there is one for each task. */
export function runKey({ id }: Pick<Held, "id">): string {
  return `run:${id}`;
}

/** The key of `wt move`'s lease, during which no agent may start. */
export function moveKey({ id }: Pick<Held, "id">): string {
  return `command:move:${id}`;
}

export function runnerOf(task: Pick<Held, "id">): Holder | undefined {
  return holdersOf(task).find(({ key }) => key === runKey(task));
}

/** A row has been told to start the agent. Until `wt run` takes this lease over, it has no process and refuses nothing. */
export function expectAgent(task: Held): void {
  transaction(() => {
    if (!runnerOf(task)) saveLease(task.id, { key: runKey(task), mode: "present", label: "", pid: 0, started: "" });
  });
}

export function isAgentExpected(task: Pick<Held, "id">): boolean {
  const since = new Date(Date.now() - LONGEST_START_MS).toISOString();
  const sql = "SELECT 1 FROM leases WHERE key = ? AND pid = 0 AND taken_at BETWEEN ? AND ?";
  return store().query(sql).get(runKey(task), since, new Date().toISOString()) !== null;
}

export function describeHolder({ label, session }: Holder): string {
  if (!session) return `${label} is at work there`;
  return `${session.runtime} is ${session.state === "waiting" ? "waiting for an answer" : session.state} there`;
}

function adviceAbout({ key, label, session }: Holder, name: string): string {
  if (session) return `Let its turn end, then run this again. To look: wt attach ${name}`;
  return key.startsWith("job:") ? `Let it finish, or: wt job cancel ${label}` : "Let it finish, then run this again.";
}

function sessionHolder(session: Session): Holder[] {
  const { id, runtime, shared, process, stateAt, updatedAt } = session;
  const state = stateWithHelpers(session);
  if (!process || state === "exited") return [];
  const lingers = shared ? ", which ends about a minute after its window closes" : "";
  const label = `${runtime} session ${id}${lingers}`;
  return [
    {
      ...process,
      key: `session:${id}`,
      mode: "present",
      label,
      since: stateAt ?? updatedAt,
      session: { ...session, state },
    },
  ];
}

function agentsRunningIn(path: string): Holder[] {
  return agentsIn(path).flatMap(({ pid, agent }) => {
    const started = inspectProcess(pid)?.started;
    return started ? { key: `process:${pid}`, mode: "present", since: "", label: agent, pid, started } : [];
  });
}
