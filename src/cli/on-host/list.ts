// `wt list --hosts`

import { listMachines, type Machine } from "../../remote/inventory.ts";
import { preferredRows } from "../../rows/choose.ts";
import { answer, log } from "../kit/output.ts";
import type { Cell } from "../kit/table.ts";
import { renderTaskTable, taskColumns, taskRows } from "../task-table.ts";

export async function listOnAllHosts({
  json,
  watch,
  ports,
}: Record<"json" | "watch" | "ports", boolean>): Promise<void> {
  if (watch)
    await (await import("../kit/live.ts")).showLive(async () =>
      renderMachines(await listMachines({ withPills: false }), ports),
    );
  const machines = await listMachines({ withPills: preferredRows().pills !== undefined });
  answer(json, machines, () => renderMachines(machines, ports));
  for (const { status, reason } of json ? [] : machines) if (status === "unavailable") log.warn(reason);
}

function renderMachines(machines: Machine[], ports: boolean): string {
  return renderTaskTable(
    ["host", ...taskColumns(ports)],
    machines.flatMap((machine) => linesOf(machine, ports)),
  );
}

function linesOf({ host, status, tasks }: Machine, ports: boolean): Cell[][] {
  const machine = host ?? "local";
  if (status === "unavailable") return [[machine, null, { text: "(unavailable)", style: "red" }]];
  if (status === "not-installed") return [[machine, null, { text: "(wt not installed)", style: "dim" }]];
  if (tasks.length === 0) return [[machine, null, { text: "(no tasks)", style: "dim" }]];
  return taskRows(tasks, ports).map((cells) => [machine, ...cells]);
}
