import { counted, printable } from "../../../platform/text.ts";
import type { ImportedGoal } from "../../../workflow/goals/import.ts";
import type { TitledLine } from "../../../workflow/status/listing.ts";
import { log } from "../../kit/output.ts";
import { renderTable } from "../../kit/table.ts";

export function warnOfImport({ dropped, missed }: Pick<ImportedGoal, "dropped" | "missed">): void {
  if (dropped.length > 0) log.warn(`No longer in the file, so no longer planned: ${dropped.join(", ")}`);
  for (const line of missed) {
    log.warn(`"${line}" was not read as a task. Write "### Task N: Title", outside any code fence or HTML.`);
  }
}

export function renderGoal({ title, tasks }: { title: string; tasks: TitledLine[] }): string {
  const rows = tasks.map((task) => [task.name, task.state, task.title]);
  return `${printable(title)}: ${counted(tasks.length, "task")}\n${renderTable(["task", "state", "title"], rows)}`;
}
