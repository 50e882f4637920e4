// The receiving side, until the tasks change hands. What it builds is only a copy, in which nothing may run.

import { defaultBranch, localBranch, readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/repo.ts";
import { formGroup } from "../../model/groups.ts";
import { editTask, NO_DETAILS, type StoredTask, storedTask } from "../../model/tasks.ts";
import { failed } from "../../platform/errors.ts";
import { transaction } from "../../platform/store/store.ts";
import { baseTips } from "../../tasks/base.ts";
import { createTask } from "../../tasks/create/create.ts";
import { recoverRepo } from "../../tasks/recovery.ts";
import { removeTask } from "../../tasks/removal/remove.ts";
import { type Task, taskWithId } from "../../tasks/task.ts";
import { repoCommands, trust } from "../../tasks/trust.ts";
import type { Given, Holdings, Manifest, Offer, Offered, PackedTask } from "./calls.ts";
import { type Cargo, damaged } from "./cargo.ts";
import { heldConversation, ownFile, unpackConversation } from "./conversation.ts";
import { forwardBranch, rewindBranch } from "./forward.ts";
import { unpackHistory } from "./history.ts";
import { returnIgnored, unpackIgnored } from "./ignored.ts";
import { heldCommits, noteHomeBases, sparedItems, unpackObjects } from "./objects.ts";
import { rulesFrom, type TaskTerms } from "./rules.ts";
import { findClone, requireForward, requirePlace, requirePrograms } from "./welcome.ts";
import { heldContents, type Received, receiveWork, unpackWork } from "./work.ts";

type Coming = { offered: Offered; packed: PackedTask; received: Received; repo: Repo };

export class Arrival {
  #offer: Offer | undefined;
  #from: string | null = null;
  #repos: (Repo | null)[] = [];
  #manifest: Manifest | undefined;
  #built: Task[] = [];

  constructor(
    readonly cargo: Cargo,
    readonly lock: (ids: string[]) => Promise<void>,
  ) {}

  async check(given: Given<"check">): Promise<Holdings> {
    const { offer, from, into } = given;
    await this.lock(offer.tasks.map(({ id }) => id));
    await requirePrograms(given);
    [this.#offer, this.#from] = [offer, from];
    this.#repos = offer.repos.map((sent, index) => findClone(sent, index === 0 ? into : null));
    for (const repo of this.#repos) if (repo) await recoverRepo(repo);
    await this.#rewindBranches();
    const repos: Holdings["repos"] = [];
    for (const [index, sent] of offer.repos.entries()) {
      const repo = this.#repos[index];
      const tasks = offer.tasks.filter((task) => task.repo === index);
      const [commits = []] = repo
        ? await Promise.all([heldCommits(repo, sent.recent), requirePlace(repo, sent, tasks, from === null)])
        : [];
      repos.push({ root: repo?.root ?? null, commits });
    }
    return { repos, conversations: (await Promise.all(offer.tasks.map(heldConversation))).flat() };
  }

  /** Returns the numbers of the files that it lacks. Without an offer, the manifest is for `repo`'s bases alone. */
  async want(manifest: Manifest, repo?: Repo): Promise<number[]> {
    this.#manifest = manifest;
    const spared = new Set<number>();
    for (const [index, objects] of manifest.repos.entries())
      for (const item of await sparedItems(repo ?? this.#repo(index), objects)) spared.add(item);
    const held = manifest.tasks.flatMap(({ id, work }, index) =>
      heldContents(this.#repo(this.#offer?.tasks[index]?.repo ?? -1), id, work),
    );
    for (const [item] of held) spared.add(item);
    const wanted = [...manifest.sizes.keys()].filter((item) => !spared.has(item));
    this.cargo.expect(manifest.sizes, wanted);
    for (const [item, path] of held) this.cargo.supply(item, path);
    return wanted;
  }

  /** Returns once each task is here, and has been read back and found the same. */
  async build({ token, trusted }: Given<"build">): Promise<void> {
    const [offer, manifest] = [this.#offer, this.#manifest];
    if (!offer || manifest?.tasks.length !== offer.tasks.length) throw damaged("the list of tasks");
    const isTrusted = this.#from === null;
    const works = receiveWork(manifest.tasks, isTrusted, this.cargo);
    const coming = offer.tasks.map((offered, index): Coming => {
      const [packed, received] = [manifest.tasks[index], works.get(offered.id)];
      if (packed?.id !== offered.id || !received) throw damaged("the list of tasks");
      return { offered, packed, received, repo: this.#repo(offered.repo) };
    });
    using _hooks = isTrusted ? null : withoutGitHooks();
    for (const [index, objects] of manifest.repos.entries()) {
      const repo = this.#repo(index);
      const commits = coming.flatMap(({ offered, packed: { work } }) =>
        offered.repo === index ? [work.head, ...work.commits] : [],
      );
      await unpackObjects(repo, objects, { commits, isTrusted }, this.cargo);
      if (isTrusted) await noteHomeBases(repo, objects.bases);
      // The person has read these very commands on their own machine.
      for (const commands of repoCommands(repo))
        if (trusted[index]?.includes(commands.fingerprint)) trust(repo, commands);
    }
    for (const { repo, offered } of coming.toReversed()) {
      const copy = taskWithId(repo, offered.id);
      if (copy?.move) await removeTask(copy, { force: true });
    }
    await this.#rewindBranches();
    for (const one of coming) await this.#buildTask(one, token);
    transaction(() => regroup(coming.map(({ packed }) => packed)));
  }

  /** For a move that is known not to have happened. Nobody has worked in these, so nothing is kept. */
  async discard(): Promise<void> {
    for (const task of this.#built.splice(0).reverse())
      if (storedTask(task.id)?.move?.state === "arriving") await removeTask(task, { force: true, purge: true });
    await this.#rewindBranches();
  }

  /** Those that this try or an earlier one has moved forward, for a copy that is not there. */
  async #rewindBranches(): Promise<void> {
    for (const { id, repo: index } of this.#offer?.tasks ?? []) {
      const repo = this.#repos[index];
      if (repo) await rewindBranch(repo, id);
    }
  }

  async #buildTask({ offered: { id, name, branch }, packed, received, repo }: Coming, token: string): Promise<void> {
    const { details, work, conversation, brief } = packed;
    const [refs, earlier] = [await readRefs(repo), storedTask(id)];
    const hasBase = !/^(HEAD|@)|_HEAD$/.test(details.base) && (await baseTips(repo, refs, details.base)).length > 0;
    const base = hasBase ? details.base : defaultBranch(repo, refs);
    if (base === null) throw failed("no-ref", `There is no base "${details.base}" in ${repo.root}.`, "Fetch it there.");
    const agent = details.agent === "none" ? null : details.agent;
    const earlierFile = agent && conversation ? ownFile(id, agent, conversation.session) : undefined;
    const sent: TaskTerms = { ...packed.rules, base, autopilot: details.autopilot };
    const isVouched = this.#from === null && packed.isAccepted;
    const existing = localBranch(refs, branch);
    if (existing && existing.commit !== work.head) {
      await requireForward(repo, branch, existing.commit, work.head);
      await forwardBranch(repo, id, { branch, from: existing.commit, to: work.head });
    }
    const created = await createTask(repo, {
      name,
      brief,
      fetch: false,
      arriving: {
        id,
        start: {
          branch,
          isNew: !existing,
          track: null,
          commit: work.head,
          base,
          fork: details.fork,
          refs,
          remarks: [],
        },
        details: {
          ...NO_DETAILS,
          ...details,
          ...(isVouched ? packed.rules : rulesFrom(this.#from, sent, termsOf(earlier))),
          ...{ base, branch, member: false, autopilot: details.autopilot && "off" },
          ownsBranch: details.ownsBranch && !existing,
          launch: agent && conversation ? { at: conversation.since, session: conversation.session } : null,
          move: {
            ...{
              state: "arriving",
              peer: this.#from,
              token,
              autopilot: details.autopilot,
              wasCutOff: packed.wasCutOff,
              wasStopped: packed.wasStopped,
            },
            remarks: hasBase
              ? []
              : [`There is no ${details.base} in ${repo.root}, so the base of "${name}" is ${base}.`],
          },
        },
      },
    });
    const { task } = created;
    this.#built.push(task);
    await unpackWork(created, received);
    await returnIgnored(task);
    unpackIgnored(task, packed.ignored, this.cargo);
    if (agent && conversation)
      await unpackConversation({ agent, cwd: task.path, earlier: earlierFile }, conversation, this.cargo);
    transaction(() => {
      editTask(id, {
        baseline: { ...details.baseline, ...task.baseline },
        arrived: packed.uncommitted && { ...packed.uncommitted, at: Date.now() },
      });
      unpackHistory(task, packed.history);
    });
  }

  #repo(index: number): Repo {
    const repo = this.#repos[index];
    if (repo) return repo;
    throw damaged("the list of repositories");
  }
}

/** What a person here last stood behind. */
function termsOf(earlier: StoredTask | undefined): TaskTerms | null {
  if (!earlier) return null;
  const { base, scope, verify, move, unaccepted } = earlier;
  const autopilot = move?.state === "arriving" ? move.autopilot : earlier.autopilot;
  return { base, scope, verify, autopilot: unaccepted ? null : autopilot };
}

/** A sender's id for a group only says which tasks belong together. It never joins them to others here. */
function regroup(tasks: PackedTask[]): void {
  const grouped = tasks.flatMap(({ id, group }) => (group ? { ...group, task: storedTask(id) } : []));
  for (const members of Map.groupBy(grouped, ({ id }) => id).values()) {
    const [first] = members.sort((a, b) => a.position - b.position);
    const records = members.flatMap(({ task }) => task ?? []);
    const isFormed = records.every(({ group }) => group !== null && group === first?.task?.group);
    if (first && records.length > 1 && !isFormed) formGroup(first, records);
  }
}

/** With `core.hooksPath` set to a folder of the checkout, git would run what has just arrived. */
function withoutGitHooks(): Disposable {
  const count = process.env.GIT_CONFIG_COUNT;
  const place = Number(count ?? 0);
  Object.assign(process.env, {
    GIT_CONFIG_COUNT: String(place + 1),
    [`GIT_CONFIG_KEY_${place}`]: "core.hooksPath",
    [`GIT_CONFIG_VALUE_${place}`]: "/dev/null",
  });
  return {
    [Symbol.dispose]() {
      for (const name of [`GIT_CONFIG_KEY_${place}`, `GIT_CONFIG_VALUE_${place}`, "GIT_CONFIG_COUNT"])
        delete process.env[name];
      if (count !== undefined) process.env.GIT_CONFIG_COUNT = count;
    },
  };
}
