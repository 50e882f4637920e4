import type { Repo } from "../../git/repo.ts";
import { usage } from "../../platform/errors.ts";
import { withTilde } from "../../platform/paths.ts";
import { timeAgo } from "../../platform/text.ts";
import { findKept, purgeKept, restoreTask } from "../../tasks/kept/restore.ts";
import { damagedIds, damageError, dropExpired, listKept, readKept, summarizeKept } from "../../tasks/kept/shelf.ts";
import { readState, statusOf } from "../../tasks/status/status.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, repoFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { renderTable } from "../kit/table.ts";
import { targetRepo } from "../kit/target.ts";

export default command({
  description: "List removed tasks, or bring one back exactly as it was",
  examples: ["wt restore", "wt restore fix-login", "wt restore fix-login --purge"],
  args: {
    name: {
      type: "positional",
      complete: "kept",
      description: "A name, for its latest removal, or an id from the list",
    },
    as: { type: "string", valueHint: "name", description: "Bring it back under another name" },
    purge: { type: "boolean", description: "Delete what is kept under that name, for good" },
    all: { type: "boolean", description: "With --purge: everything that is kept" },
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const { name, json } = args;
    if (args.purge ? args.all === (name !== undefined) || args.as : args.all || (args.as && !name)) {
      throw usage(
        "conflict",
        "These arguments do not go together.",
        "Use: wt restore <name> [--as <name>], wt restore <name> --purge, or wt restore --purge --all",
      );
    }
    const repo = await targetRepo(args);
    if (args.purge)
      return purge(
        repo,
        name === undefined ? [...listKept(repo).map(({ id }) => id), ...damagedIds(repo)] : findKept(repo, name),
        json,
      );
    if (name === undefined) return list(repo, json);
    const { task, dropped } = await restoreTask(repo, name, args.as);
    answer(
      json,
      { ...statusOf(await readState(task)), dropped },
      () => `Restored ${task.name} in ${withTilde(task.path)}`,
    );
    if (dropped.length > 0) log.info(`These were not kept; make them again: ${dropped.join(", ")}`);
  },
});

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

async function purge(repo: Repo, ids: string[], json: boolean): Promise<void> {
  const entries = ids.map((id) => ({ id, kept: readKept(repo, id) }));
  for (const { id, kept } of entries) {
    await purgeKept(repo, id);
    if (!kept) log.info(`Purged ${id}, which was damaged.`);
  }
  const purged = entries.flatMap(({ kept }) => (kept ? [summarizeKept(repo, kept)] : []));
  answer(
    json,
    purged,
    () =>
      purged.map(({ name, id }) => `Purged ${name} (${id})`).join("\n") ||
      (ids.length > 0 ? "" : "No removed task is kept."),
  );
}
