// The sending side. Until `release` it owns the tasks, and whatever happens it has only stopped their agents.

import { readChanges } from "../../git/changes.ts";
import { readRefs } from "../../git/refs.ts";
import { mainCheckout, type Repo } from "../../git/repo.ts";
import { cancelJob } from "../../jobs/queue/control.ts";
import { isActive } from "../../jobs/queue/job.ts";
import { jobsOfTask } from "../../jobs/queue/records.ts";
import { agentState } from "../../model/agent-state.ts";
import { followEvents } from "../../model/events.ts";
import { groupOf } from "../../model/groups.ts";
import { holdersOf, moveKey, occupantsOf, takeLease } from "../../model/leases.ts";
import { pendingMessages, storeMessage, untakenMessages } from "../../model/messages.ts";
import { editPresence, presenceOf } from "../../model/presence.ts";
import { leadOf } from "../../model/sets.ts";
import { briefOf, changeTask, storedTask } from "../../model/tasks.ts";
import { lastTurn } from "../../model/turns.ts";
import { failed, refused, WtError } from "../../platform/errors.ts";
import { isWithin } from "../../platform/paths.ts";
import { transaction } from "../../platform/store/store.ts";
import { adoptLastSession, isErrand, openAgentOf } from "../../sessions/steering/agent.ts";
import { isParked, unparkMessages } from "../../sessions/steering/delivery.ts";
import { requireStoppable, stopAgent } from "../../sessions/steering/stop.ts";
import { baseBranch } from "../../tasks/base.ts";
import { removeTask } from "../../tasks/removal/remove.ts";
import { repoName } from "../../tasks/repos.ts";
import { openRowHere } from "../../tasks/row.ts";
import { taskSettings } from "../../tasks/settings.ts";
import { readStanding } from "../../tasks/status/standing.ts";
import { refreshTask, type Task, taskAnywhere, taskWithId } from "../../tasks/task.ts";
import { classifyChanges } from "../../tasks/uncommitted.ts";
import { isPersonsWork, isStopped } from "../../workflow/author.ts";
import { tipsOf } from "./bases.ts";
import type { Given, Holdings, Manifest, Offer, PackedObjects, PackedTask } from "./calls.ts";
import type { Cargo } from "./cargo.ts";
import { conversationOf, packConversation } from "./conversation.ts";
import { packHistory } from "./history.ts";
import { ignoredAmong, packIgnored } from "./ignored.ts";
import { knownCommits, packObjects } from "./objects.ts";
import { cannotMove, chooseTasks, describeOffer, isActiveTask, reposOf, requireCarriable } from "./offer.ts";
import { isUnchanged, packWork } from "./work.ts";

/** An agent's screen shows it at work for a moment after its turn has ended. */
const SETTLING_MS = 4000;
const CARRY_ON = "Your last turn was cut off by a move to another machine that did not happen. Carry on with it.";

export class Departure implements AsyncDisposable {
  #tasks: Task[] = [];
  #withIgnored = false;
  #packed: PackedTask[] = [];
  /** The blobs that only an index holds, by task. */
  #staged = new Map<string, string[]>();
  #leases = new DisposableStack();
  #stopped: Task[] = [];

  constructor(
    readonly cargo: Cargo,
    readonly lock: (ids: string[]) => Promise<void>,
    readonly gone: AbortSignal,
  ) {}

  async offer(given: Given<"offer">): Promise<Offer> {
    const first = await chooseTasks(given);
    await this.lock([...first.tasks, ...first.left].map(({ id }) => id));
    // The move that held the lock may have given them up meanwhile.
    const isSame = first.tasks.every(({ id }) => storedTask(id)?.move?.state !== "left");
    const { tasks, left } = isSame ? first : await chooseTasks(given);
    [this.#tasks, this.#withIgnored] = [tasks, given.withIgnored];
    return { left, ...(await describeOffer(tasks, given.withIgnored)) };
  }

  async pack({ holdings, now }: Given<"pack">): Promise<Manifest> {
    const repos = reposOf(this.#tasks);
    const common = await Promise.all(repos.map((repo, index) => commonCommits(repo, holdings.repos[index])));
    if (!now) await this.#awaitRest();
    for (const task of this.#tasks) await this.#stop(task, now);
    this.#tasks = this.#tasks.map(refreshTask);
    for (const task of this.#tasks) this.#packed.push(await this.#packTask(task, holdings));
    const objects: PackedObjects[] = [];
    for (const [index, repo] of repos.entries()) {
      const own = this.#tasks.filter(({ root }) => root === repo.root);
      const packed = this.#packed.filter(({ id }) => own.some((task) => task.id === id));
      const wanted = {
        commits: packed.flatMap(({ work }) => work.commits),
        checkedOut: packed.flatMap(({ id, work }) => [`${work.head}^{tree}`, ...(this.#staged.get(id) ?? [])]),
        common: common[index] ?? [],
        bases: await tipsOf(
          repo,
          own.flatMap(({ base }) => (own.some(({ branch }) => branch === base) ? [] : [base])),
        ),
      };
      objects.push(await packObjects(repo, wanted, this.cargo));
    }
    return { sizes: this.cargo.sizes, repos: objects, tasks: this.#packed };
  }

  /** The one step at which the tasks change hands. It refuses if any is no longer what was sent. */
  async release({ token, to }: Given<"release">): Promise<void> {
    const pairs = this.#packed.flatMap((packed, index) => {
      const task = this.#tasks[index];
      return task ? { task, packed } : [];
    });
    const changed = (task: Task): WtError =>
      refused("changed", `"${task.name}" changed while it was being sent, so it stays.`, "Run the command again.");
    for (const { task, packed } of pairs) if (!(await isUnchanged(task, packed.work))) throw changed(task);
    transaction(() => {
      for (const { task, packed } of pairs) {
        const current = { ...task, ...storedTask(task.id), path: task.path };
        const [occupant] = occupantsOf(task, ({ key }) => key === moveKey(task));
        const isSame = current.phase === "open" && Bun.deepEquals(recordOf(current), recordOf(task));
        if (occupant || !isSame || briefOf(task) !== packed.brief || !Bun.deepEquals(packHistory(task), packed.history))
          throw changed(task);
        const { conversation, leftBehind } = packed;
        changeTask(task.id, "left", `for ${to ?? "its person's machine"}`, {
          move: { state: "left", peer: to, token, isActive: isActiveTask(task), leftBehind },
          launch: conversation ? { at: conversation.since, session: conversation.session } : null,
          agent: conversation ? packed.details.agent : task.agent,
        });
      }
    });
    this.#stopped = [];
    this.#leases.dispose();
  }

  /** Gives back what an unfinished move stopped. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#leases.dispose();
    for (const stopped of this.#stopped) {
      const task = taskWithId(stopped.repo, stopped.id);
      if (!task) continue;
      if (wasCutOff(task) && !untakenMessages(task).some(({ text }) => text === CARRY_ON))
        storeMessage(task, CARRY_ON, null);
      unparkMessages(task);
      await openRowHere(adoptLastSession(task));
    }
  }

  /** No agent is stopped until all of them can be. */
  async #awaitRest(): Promise<void> {
    let calmSince = performance.now();
    for await (const _ of followEvents("now", {}, { signal: this.gone, tickMs: 250 })) {
      const busy = this.#tasks.map(isBusy).includes(true);
      if (busy) calmSince = performance.now();
      const obstacle = busy ? null : await this.#obstacleToStopping();
      if (!busy && !obstacle) return;
      if (obstacle && performance.now() - calmSince > SETTLING_MS) throw obstacle;
    }
    throw failed("connection-lost", "The caller has gone.", "Run the command again.");
  }

  async #obstacleToStopping(): Promise<WtError | null> {
    try {
      for (const task of this.#tasks) await requireStoppable(task, { onlyIfIdle: true });
      return null;
    } catch (error) {
      if (!(error instanceof WtError)) throw error;
      return new WtError(error.message, { ...error.details, next: "See to that, or move it as it is with --now." });
    }
  }

  async #stop(task: Task, now: boolean): Promise<void> {
    const lead = this.#tasks.find(({ id }) => id === leadOf(task).id);
    if (lead && !this.#stopped.includes(lead) && !holdersOf(lead).every(isErrand)) {
      const isInTurn = ["working", "waiting"].includes(agentState(lead) ?? "");
      const launchedAt = presenceOf(lead).launched?.at ?? null;
      editPresence(lead, { stoppedToMove: { launchedAt, isInTurn } });
      await stopAgent(lead, { onlyIfIdle: !now });
      this.#stopped.push(lead);
    }
    this.#leases.use(takeLease(task, "write", "wt move", moveKey(task)));
    const [occupant] = occupantsOf(task, ({ key }) => key === moveKey(task));
    if (occupant) throw cannotMove(task, `it is in use by ${occupant.label}`, "End that, or let it finish.");
  }

  async #packTask(task: Task, holdings: Holdings): Promise<PackedTask> {
    const [changes, refs, work] = await Promise.all([
      readChanges(task.path, { ignored: true }),
      readRefs(task.repo),
      packWork(task, this.cargo),
    ]);
    requireCarriable(task, changes);
    this.#staged.set(
      task.id,
      changes.flatMap(({ stagedBlobs }) => stagedBlobs),
    );
    const { start, base } = await readStanding(task, refs);
    const conversation = conversationOf(task);
    const ignored = ignoredAmong(task, changes);
    const group = groupOf(task, "set") ?? groupOf(task, "attempts");
    const record = recordOf(task);
    const turn = lastTurn(leadOf(task));
    const unignored = changes.filter(({ state }) => state !== "!!");
    const loose = classifyChanges(task, unignored).work;
    return {
      ...record,
      details: {
        ...record.details,
        agent: conversation?.agent ?? task.agent ?? taskSettings(task.repo).agent,
        // The other side may have other remotes, and no reflog that says where the task's own commits begin.
        base: baseBranch(task.repo, refs, task.base) ?? base?.commit ?? "",
        fork: start?.why === "dropped" ? start.commit : task.fork,
      },
      brief: briefOf(task),
      group:
        group && group.kind !== "goal"
          ? { id: group.id, kind: group.kind, name: group.name, position: task.position ?? 0 }
          : null,
      work,
      history: packHistory(task),
      conversation: conversation && (await packConversation(conversation, holdings, this.cargo)),
      uncommitted: turn && loose.length > 0 ? { turn: turn.n, isPersons: isPersonsWork(task, loose) } : null,
      wasCutOff: wasCutOff(task),
      wasStopped: isStopped(task) && !isActiveTask(task),
      ignored: this.#withIgnored ? packIgnored(task, ignored, this.cargo) : [],
      leftBehind: this.#withIgnored ? [] : ignored,
    };
  }
}

/** Removes, restorably, those of these tasks that have left and are still here. Safe to repeat. */
export async function clearLeft(ids: string[]): Promise<string[]> {
  const remarks: string[] = [];
  const open = ids
    .flatMap((id) => storedTask(id) ?? [])
    .filter(({ phase, move }) => phase === "open" && move?.state === "left");
  // Children first, so that none is given another base. A row goes last, since this command may be running in it.
  for (const { id } of open.toReversed().sort((a, b) => Number(a.hasRow) - Number(b.hasRow))) {
    const task = taskAnywhere(id);
    if (!task) continue;
    if (isWithin(process.cwd(), task.path)) {
      process.chdir(mainCheckout(task.repo));
      remarks.push(`You were inside "${task.name}", whose folder has gone. Go to: ${mainCheckout(task.repo)}`);
    }
    // The autopilot may have asked for a review just as the task left.
    for (const job of jobsOfTask(task).filter(isActive)) await cancelJob(job.id);
    await removeTask(task, { force: true });
  }
  return remarks;
}

/** What of a task's record travels as it is. */
function recordOf(
  task: Task,
): Pick<PackedTask, "id" | "rules" | "isAccepted"> & { details: Omit<PackedTask["details"], "base"> } {
  const { id, ownsBranch, fork, agent, model, baseline, createdAt, autopilot, autopilotAt, reviewers, issue } = task;
  const { scope, verify } = task.unaccepted ?? task;
  return {
    id,
    details: { ownsBranch, fork, agent, model, baseline, createdAt, autopilot, autopilotAt, reviewers, issue },
    rules: { scope, verify },
    isAccepted: task.unaccepted === null,
  };
}

/** Throws for a task that waits for a person, which no waiting here would end. */
function isBusy(task: Task): boolean {
  refreshTask(task);
  const state = agentState(task);
  if (state === "waiting") {
    const next = `Move it as it is with --now, or see what it asks: wt read ${task.name} --screen`;
    throw cannotMove(task, "its agent is waiting for an answer", next);
  }
  const isMailDue = pendingMessages(task).some((message) => !isParked(message) && !message.needs_person);
  return state === "working" || (isMailDue && openAgentOf(task) !== null) || holdersOf(task).some(isErrand);
}

/** A move stopped its agent in the middle of a turn, and no agent has run since. */
function wasCutOff(task: Task): boolean {
  const { stoppedToMove, launched } = presenceOf(task);
  const isCurrent = stoppedToMove?.isInTurn === true && stoppedToMove.launchedAt === (launched?.at ?? null);
  const outcome = lastTurn(task)?.outcome;
  return outcome === "cut-off" || (isCurrent && outcome === "interrupted");
}

async function commonCommits(repo: Repo, held: Holdings["repos"][number] | undefined): Promise<string[]> {
  const common = await knownCommits(repo, held?.commits ?? []);
  if (common.length > 0) return common;
  throw failed(
    "unrelated",
    `The two repositories named ${repoName(repo)} share no recent history: ${repo.root}, and ${held?.root} on the other side.`,
    "Name a clone of this one there with --into, or fetch in the one that is behind.",
  );
}
