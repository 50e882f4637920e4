import { expect, test } from "bun:test";
import { VERSION } from "../../../src/platform/version.ts";
import { Lab, until } from "../../support/lab.ts";
import { freePort, startVm } from "../../support/sshd.ts";
import { addHost, shopOnVm } from "./fixtures.ts";

test("every host is asked at once, and one that is dead, silent or bare is marked", async () => {
  await using lab = new Lab();
  const { repo, vm, there } = await shopOnVm(lab);
  await startVm(lab, "bare", { SHELL: "/bin/bash" });
  vm.bin.write("nvidia-smi", "#!/bin/sh\necho 'NVIDIA A100, 81920'; echo 'NVIDIA A100, 81920'\n", 0o755);
  let waiting = 0;
  const socket = { open: () => void waiting++, close: () => void waiting--, data() {} };
  using silent = Bun.listen({ hostname: "127.0.0.1", port: 0, socket });
  using mute = Bun.listen({ hostname: "127.0.0.1", port: 0, socket });
  const config = lab.home.read(".ssh/config").replace("Host vm", "Host vm vm-too");
  lab.home.write(".ssh/config", `Include "${lab.home.file(".ssh/more")}/*"\n${config}Host *.example !x\n  Port 1\n`);
  addHost(lab, "dead", freePort(), ".ssh/more/a");
  addHost(lab, "silent", silent.port, ".ssh/more/b");
  addHost(lab, "mute", mute.port, ".ssh/more/b");
  await repo.task("here");
  (await there.task("away")).write("draft.txt", "x");

  const answers = Promise.all([
    lab.json("hosts"),
    lab.json("list", "--hosts"),
    lab.wt("list", "--hosts"),
    lab.wt("hosts"),
  ]);
  await until("all four commands to wait on both silent hosts together", () => waiting === 8);
  const [hosts, machines, table, hostTable] = await answers;

  const gone = { status: "unavailable", cpu_logical: null, gpu_status: "unknown" };
  const gpu = { name: "NVIDIA A100", memory_mib: 81_920 };
  expect(hosts).toMatchObject([
    { host: "dead", ...gone, reason: expect.stringContaining("refused") },
    { host: "silent", ...gone, reason: expect.stringContaining("timed out") },
    { host: "mute", ...gone },
    { host: "vm", status: "available", gpu_status: "present", gpus: [gpu, gpu], wt_version: VERSION },
    { host: "vm-too", status: "available" },
    { host: "bare", status: "available", wt_version: null },
  ]);
  expect(hosts[3].cpu_logical).toBeWithin(1, 4096);
  expect(hosts[3].memory_mib).toBeWithin(256, 2 ** 24);
  expect(hostTable.stdout).toMatch(/^vm +available +\d+ +[\d.]+ GiB +2x NVIDIA A100/m);

  expect(machines.map(({ host, status }) => `${host} ${status}`).join()).toBe(
    "null available,dead unavailable,silent unavailable,mute unavailable,vm available,bare not-installed",
  );
  expect([machines[0].tasks, machines[4].tasks]).toEqual([await repo.json("list"), await there.json("list")]);
  expect(table.code).toBe(0);
  expect(table.stdout).toMatch(
    /^local +shop +here .*\ndead .*unavailable.*\n.*\n.*\nvm +shop +away .*\nbare .*not installed/m,
  );
});
