import type { Repo } from "../../git/repo.ts";
import { usage } from "../../platform/errors.ts";
import { withTilde } from "../../platform/paths.ts";
import { timeAgo } from "../../platform/text.ts";
import { purgeKept, type Restored, restoreTask } from "../../tasks/kept/restore.ts";
import { type KeptChoice, keptToPurge, keptToRestore } from "../../tasks/kept/set.ts";
import { damagedIds, damageError, dropExpired, listKept, readKept, summarizeKept } from "../../tasks/kept/shelf.ts";
import { rejoinTeam } from "../../teams/rejoin.ts";
import { readLine } from "../../workflow/status/listing.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, onlyFlag, repoFlag } from "../kit/flags.ts";
import { answer, log, print } from "../kit/output.ts";
import { labelled, withSet } from "../kit/set.ts";
import { renderTable } from "../kit/table.ts";
import { answerEach, askTrust, remark, showProgress, targetRepo } from "../kit/target.ts";

export default command({
  description: "List removed tasks, or bring them back exactly as they were",
  examples: ["wt restore", "wt restore cart tax", "wt restore fix-login --purge"],
  args: {
    name: {
      type: "positional",
      multiple: true,
      complete: "kept",
      description: "Names, each for its latest removal, or ids from the list",
    },
    as: { type: "string", valueHint: "name", description: "Bring it back under another name" },
    purge: { type: "boolean", description: "Delete what is kept under that name, for good" },
    all: { type: "boolean", description: "With --purge: everything that is kept" },
    only: onlyFlag,
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const { name, json } = args;
    if (args.purge ? args.all === name.length > 0 || args.as : args.all || (args.as && name.length !== 1)) {
      throw usage(
        "conflict",
        "These arguments do not go together.",
        "Use: wt restore <name> [--as <name>], wt restore <name> --purge, or wt restore --purge --all",
      );
    }
    const repo = await targetRepo(args);
    if (args.all) {
      const ids = [...listKept(repo).map(({ id }) => id), ...damagedIds(repo)];
      return purge(
        ids.map((id) => ({ repo, id })),
        json,
      );
    }
    if (name.length === 0) return list(repo, json);
    if (args.purge) return purge(await keptToPurge(repo, name, args.only), json);
    const { covers, remarks } = await keptToRestore(repo, name, args);
    remark(remarks);
    const lines = async function* (): AsyncGenerator<object> {
      for (const choices of covers) yield await restore(repo, choices, args);
    };
    await answerEach(args, lines());
  },
});

/** One task, or the members of one set. */
async function restore(here: Repo, choices: KeptChoice[], args: { as?: string; json: boolean }): Promise<object> {
  const restored: Restored[] = [];
  for (const { repo, typed } of choices) {
    const one = await restoreTask(repo, typed, args.as, { askTrust, onProgress: showProgress });
    const { task, dropped, remarks } = one;
    restored.push(one);
    remark([...remarks, ...(await rejoinTeam(task))].map((text) => labelled(task, text)));
    if (dropped.length > 0)
      log.info(labelled(task, `These were not kept in ${task.name}; make them again: ${dropped.join(", ")}`));
    if (!args.json) print(`Restored ${task.name} in ${withTilde(task.path)}`);
  }
  const all = restored.map(async ({ task, dropped }) => ({ task, value: { ...(await readLine(task)), dropped } }));
  return withSet(here, await Promise.all(all));
}

async function list(repo: Repo, json: boolean): Promise<void> {
  // Listing must work where nothing can be written.
  await dropExpired(repo).catch(() => {});
  const kept = listKept(repo).map((entry) => summarizeKept(repo, entry));
  for (const id of damagedIds(repo)) log.warn(damageError(repo, id).message);
  if (kept.length === 0 && !json) return log.info("No removed task is kept.");
  const rows = kept.map((entry) => [
    entry.name,
    entry.branch,
    entry.dirty,
    timeAgo(entry.removed_at),
    entry.expires_at.slice(0, 10),
    entry.id,
  ]);
  answer(json, kept, () => renderTable(["name", "branch", "dirty", "removed", "kept until", "id"], rows));
}

async function purge(ids: { repo: Repo; id: string }[], json: boolean): Promise<void> {
  const entries = ids.map(({ repo, id }) => ({ repo, id, kept: readKept(repo, id) }));
  for (const { repo, id, kept } of entries) {
    await purgeKept(repo, id);
    if (!kept) log.info(`Purged ${id}, which was damaged.`);
  }
  const purged = entries.flatMap(({ repo, kept }) => (kept ? [summarizeKept(repo, kept)] : []));
  const isSet = new Set(purged.map(({ repo }) => repo)).size > 1;
  const lines = purged.map(({ name, id, repo }) => `Purged ${name} (${id})${isSet ? ` in ${withTilde(repo)}` : ""}`);
  answer(json, purged, () => (ids.length > 0 ? lines.join("\n") : "No removed task is kept."));
}
