import { withTilde } from "../../platform/paths.ts";
import { userSshConfig } from "../../platform/ssh-hosts.ts";
import { hostAliases } from "../../remote/hosts.ts";
import { type HostFacts, probeHost } from "../../remote/probe.ts";
import { command } from "../kit/command.ts";
import { jsonFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { type Cell, renderTable } from "../kit/table.ts";

export default command({
  description: "List the machines in your ssh config, and what each has to offer",
  details: "All are asked at once, with 5 s to connect and 20 s in all. Run a command on one with: wt -H <host>",
  examples: ["wt hosts", "wt hosts --json"],
  args: { json: jsonFlag },
  async run({ json }) {
    const hosts = await Promise.all(hostAliases().map(probeHost));
    if (hosts.length === 0 && !json)
      return log.info(`No hosts yet. Add a Host entry to ${withTilde(userSshConfig())}.`);
    answer(json, hosts, () => renderTable(["host", "status", "cpus", "memory", "gpus", "wt"], hosts.map(cellsOf)));
    for (const { reason } of json ? [] : hosts) if (reason) log.warn(reason);
  },
});

function cellsOf({ host, status, cpu_logical, memory_mib, gpu_status, gpus, wt_version }: HostFacts): Cell[] {
  const name: Cell = { text: host, style: "bold" };
  if (status === "unavailable") return [name, { text: status, style: "red" }];
  const models = [...Map.groupBy(gpus, (gpu) => gpu.name)].map(([model, { length }]) => `${length}x ${model}`);
  return [
    name,
    status,
    cpu_logical,
    memory_mib && `${(memory_mib / 1024).toFixed(1)} GiB`,
    models.join(", ") || gpu_status,
    wt_version ?? "not installed",
  ];
}
