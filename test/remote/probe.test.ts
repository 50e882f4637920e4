import { expect, test } from "bun:test";
import { parseProbe } from "../../src/remote/probe.ts";

const probe = (...facts: string[]) =>
  parseProbe("vm", `Welcome\n${["ready yes", ...facts].map((fact) => `coppice.${fact}\n`).join("")}`);
const MACHINE = ["cpus 64", "memory_kib 268435456"];

test.each([
  ["no limit", ["cpu_quota max 100000", "memory_bytes max"], 64, 262_144],
  ["no limit in cgroup v1", ["cpu_quota -1 100000", "memory_bytes 9223372036854771712"], 64, 262_144],
  [
    "the tightest of nested limits",
    ["cpu_quota 800000 100000", "cpu_quota 150000 100000", "memory_bytes 4294967296"],
    2,
    4096,
  ],
])("a container's limits count: %s", (_, limits, cpu_logical, memory_mib) => {
  expect(probe(...MACHINE, ...limits)).toMatchObject({ status: "available", cpu_logical, memory_mib });
});

test("no GPU is told from a broken driver, and another program called wt from ours", () => {
  expect(probe("wt error: unrecognized subcommand")).toMatchObject({ gpu_status: "none", wt_version: null });
  expect(probe("gpu_failed yes").gpu_status).toBe("unknown");
  expect(probe("gpu NVIDIA GB10, [N/A]").gpus).toEqual([{ name: "NVIDIA GB10", memory_mib: null }]);
  expect(parseProbe("forge", "Hi! You have no shell access.\n").status).toBe("unavailable");
});
