// The names that completion offers. None of these starts a child or reaches the network.
import { withTilde } from "../../platform/paths.ts";
import { knownRepos, repoName, resolveRepo } from "../../tasks/repos.ts";
import { listTasks } from "../../tasks/task.ts";
import type { Completion } from "../kit/arguments.ts";

export type OfferedWord = { word: string; description?: string };

/** `repo` is the line's `--repo`, if it has one. */
export async function namesOf(kind: Exclude<Completion, "file">, repo?: string): Promise<OfferedWord[]> {
  switch (kind) {
    case "task":
      return listTasks(resolveRepo(repo)).map(({ name, branch }) => ({ word: name, description: branch ?? undefined }));
    case "task-or-host":
      return [...(await namesOf("task", repo)), ...(await namesOf("host"))];
    case "kept": {
      const { listKept } = await import("../../tasks/kept/shelf.ts");
      return [...new Set(listKept(resolveRepo(repo)).map(({ record }) => record.name))].map((word) => ({ word }));
    }
    case "landed": {
      const { selectTasks } = await import("../../model/tasks.ts");
      const clause = "WHERE repo = ? AND id IN (SELECT task_id FROM landings WHERE unlanded_at IS NULL)";
      return [...new Set(selectTasks(clause, resolveRepo(repo).root).map(({ name }) => name))].map((word) => ({
        word,
      }));
    }
    case "attempts": {
      const { openAttempts, otherAttempts } = await import("../../model/attempts.ts");
      const here = resolveRepo(repo);
      const rivals = listTasks(here).filter((task) => otherAttempts(task).length > 0);
      return [...openAttempts(here.root), ...rivals].map(({ name }) => ({ word: name }));
    }
    case "repo":
      return knownRepos().map((known) => ({ word: repoName(known), description: withTilde(known.root) }));
    case "agent": {
      const { listAgents } = await import("../../jobs/agents/records.ts");
      return listAgents().map(({ name, runtime }) => ({ word: name, description: runtime }));
    }
    case "host": {
      const { hostAliases } = await import("../../remote/hosts.ts");
      return hostAliases().map((word) => ({ word }));
    }
  }
}
