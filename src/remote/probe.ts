// What a host has to offer. It needs only sh there, so that a host can be judged before anything is installed.
import { run } from "../platform/process.ts";
import { WT_ON_HOST } from "./protocol.ts";
import { SURVEY, sshCommand, unreachable } from "./ssh.ts";

export type Gpu = { name: string; memory_mib: number | null };

/** As `--json` prints it. */
export type HostFacts = {
  host: string;
  status: "available" | "unavailable";
  /** Why it is unavailable. */
  reason: string | null;
  cpu_logical: number | null;
  memory_mib: number | null;
  /** `unknown`: the driver's tool is there but failed, or the host did not answer. */
  gpu_status: "present" | "none" | "unknown";
  gpus: Gpu[];
  wt_version: string | null;
};

/** Prints `coppice.<fact> <value>` lines. A cgroup's limits are those of the tightest group above the login. */
const SCRIPT = `
say() { name=$1; shift; "$@" </dev/null 2>/dev/null | sed "s/^/coppice.$name /"; }
echo; say ready echo yes
say cpus sh -c 'unset OMP_NUM_THREADS OMP_THREAD_LIMIT; nproc || getconf _NPROCESSORS_ONLN'
say memory_kib sed -n 's/^MemTotal: *\\([0-9]*\\).*/\\1/p' /proc/meminfo
say memory_bytes sysctl -n hw.memsize
group=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup 2>/dev/null)
while [ "$group" != /sys/fs ]; do
  say cpu_quota cat "$group/cpu.max"
  say memory_bytes cat "$group/memory.max"
  group=\${group%/*}
done
say cpu_quota paste -d ' ' /sys/fs/cgroup/cpu/cpu.cfs_quota_us /sys/fs/cgroup/cpu/cpu.cfs_period_us
say memory_bytes cat /sys/fs/cgroup/memory/memory.limit_in_bytes
say wt ${WT_ON_HOST} version
if command -v nvidia-smi >/dev/null; then
  gpus=$(nvidia-smi --query-gpu=name,memory.total --format=csv,noheader,nounits </dev/null 2>/dev/null) &&
    say gpu echo "$gpus" || say gpu_failed echo yes
fi
`;

export async function probeHost(host: string): Promise<HostFacts> {
  const { stdout, stderr } = await run(sshCommand(host, "sh", SURVEY), { ...SURVEY, input: SCRIPT });
  const facts = parseProbe(host, stdout);
  return facts.status === "available" ? facts : { ...facts, reason: unreachable(host, stderr).message };
}

export function parseProbe(host: string, output: string): HostFacts {
  const said = (fact: string): string[] =>
    [...output.matchAll(new RegExp(`^coppice\\.${fact} (.+)`, "gm"))].map(([, value = ""]) => value.trim());
  const available = said("ready").length > 0;
  const quotas = said("cpu_quota").map((text) => text.split(" ").map(Number));
  const gpus = said("gpu").map((text): Gpu => {
    const [, name = text, memory] = /^(.*), (.*)$/.exec(text) ?? [];
    return { name, memory_mib: smallest([Number(memory)]) };
  });
  return {
    host,
    status: available ? "available" : "unavailable",
    reason: null,
    cpu_logical: smallest([
      ...said("cpus").map(Number),
      ...quotas.map(([quota = 0, period = 0]) => Math.ceil(quota / period)),
    ]),
    memory_mib: smallest([
      ...said("memory_kib").map((text) => Math.floor(Number(text) / 1024)),
      ...said("memory_bytes").map((text) => Math.floor(Number(text) / 1024 ** 2)),
    ]),
    gpu_status: gpus.length > 0 ? "present" : available && said("gpu_failed").length === 0 ? "none" : "unknown",
    gpus,
    wt_version: /^wt (\d\S*)/.exec(said("wt")[0] ?? "")?.[1] ?? null,
  };
}

/** "No limit" is written as `max` or -1. */
function smallest(values: number[]): number | null {
  const limits = values.filter((value) => Number.isFinite(value) && value > 0);
  return limits.length > 0 ? Math.min(...limits) : null;
}
