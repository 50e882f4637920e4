import type { Repo } from "../../git/repo.ts";
import { usage } from "../../platform/errors.ts";
import { withTilde } from "../../platform/paths.ts";
import { timeAgo } from "../../platform/text.ts";
import { findKept, purgeKept, restoreTasks } from "../../tasks/kept/restore.ts";
import { damagedIds, damageError, dropExpired, listKept, readKept, summarizeKept } from "../../tasks/kept/shelf.ts";
import { rejoinTeam } from "../../teams/rejoin.ts";
import type { TaskLine } from "../../workflow/status/listing.ts";
import { readLine } from "../../workflow/status/listing.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, repoFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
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
    if (args.purge)
      return purge(
        repo,
        args.all
          ? [...listKept(repo).map(({ id }) => id), ...damagedIds(repo)]
          : [...new Set(name.flatMap((one) => findKept(repo, one)))],
        json,
      );
    if (name.length === 0) return list(repo, json);
    const lines = async function* (): AsyncGenerator<TaskLine & { dropped: string[] }> {
      for await (const { task, dropped, remarks } of restoreTasks(repo, name, args.as, {
        askTrust,
        onProgress: showProgress,
      })) {
        remark([...remarks, ...(await rejoinTeam(task))]);
        yield { ...(await readLine(task)), dropped };
      }
    };
    await answerEach(args, lines(), ({ name, path, dropped }) => {
      if (dropped.length > 0) log.info(`These were not kept in ${name}; make them again: ${dropped.join(", ")}`);
      return `Restored ${name} in ${withTilde(path)}`;
    });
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
