// A member that `wt team close` took out of the team comes back into it with `wt restore`.

import { cpSync, existsSync, renameSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import * as v from "valibot";
import { listFolder, readRaw, writeAtomic } from "../platform/files.ts";
import type { Task } from "../tasks/task.ts";
import { readyMember } from "./init/init.ts";
import { coordinatorBlock } from "./init/instructions.ts";
import { hasRootBlock, rootDocs, writeRootBlock } from "./init/root-docs.ts";
import { findTopology, mailRoot, rememberTopology } from "./team.ts";
import { type Member, MemberFields } from "./topology/schema.ts";

const Inside = v.pipe(
  v.string(),
  v.check((path) => !path.split("/").includes("..")),
);

/** `notes` are the files that went from its worktree into the archive, and `docs` the root docs that named it. */
const SeatFile = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ task: v.string(), member: MemberFields, notes: v.array(Inside), docs: v.array(v.string()) }),
);
type Seat = v.InferOutput<typeof SeatFile>;

const SEAT = ".seat.json";

export function keepSeat(archive: string, task: Task, member: Member, notes: string[]): void {
  const docs = rootDocs(task.repo).flatMap((path) => (hasRootBlock(path) ? basename(path) : []));
  writeAtomic(join(archive, SEAT), JSON.stringify({ task: task.id, member, notes, docs } satisfies Seat));
}

/** For a task that has just been restored. Its notes stay in the archive too. Returns remarks. */
export async function rejoinTeam(task: Task): Promise<string[]> {
  const { repo, name } = task;
  const before = findTopology(repo);
  if (!before || task.member === false) return [];
  const root = mailRoot(repo, before);
  const found = findSeat(root, task.id);
  if (!found)
    return task.member && !before.agents.some((other) => other.name === name)
      ? [`${name} has not taken its old place in the team, which has no member of that name.`]
      : [];
  const { archive, member, notes, docs } = found;
  if (member.name !== name || before.agents.some((other) => other.name === name))
    return [`${name} has not taken its old place as ${member.name} in the team. Its notes and mail are in ${archive}`];

  for (const note of notes.filter((path) => existsSync(join(archive, path))))
    cpSync(join(archive, note), join(task.path, note), { recursive: true, force: false, verbatimSymlinks: true });
  if (existsSync(join(archive, "mail")) && !existsSync(join(root, name)))
    renameSync(join(archive, "mail"), join(root, name));
  const topology = { ...before, agents: [...before.agents, member] };
  rememberTopology(repo, topology);
  await readyMember(task);
  for (const path of rootDocs(repo).filter((path) => hasRootBlock(path) || docs.includes(basename(path))))
    writeRootBlock(path, coordinatorBlock(topology));
  rmSync(join(archive, SEAT));
  return [];
}

function findSeat(root: string, id: string): (Seat & { archive: string }) | undefined {
  const archives = listFolder(join(root, "archive")).sort();
  return archives
    .flatMap((folder) => {
      const archive = join(root, "archive", folder);
      const seat = v.safeParse(SeatFile, readRaw(join(archive, SEAT)));
      return seat.success ? { ...seat.output, archive } : [];
    })
    .findLast(({ task }) => task === id);
}
