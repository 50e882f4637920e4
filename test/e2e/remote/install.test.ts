import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { DIST, Lab, requireProgram, until } from "../../support/lab.ts";
import { startVm } from "../../support/sshd.ts";

/** A release folder whose builds each say which they are, then hand over to this machine's `wt`. */
async function releaseOfMarkers(lab: Lab, marker: string) {
  const padding = randomBytes(8_000_000);
  for (const platform of ["linux-arm64", "darwin-x64"]) {
    lab.write(`${platform}/coppice/bin/wt`, `#!/bin/sh\necho ${platform} >${marker}\nexec ${DIST}/wt "$@"\n`, 0o755);
    lab.write(`${platform}/coppice/bin/padding`, padding);
    lab.write(`${platform}/coppice/bin/twin`, Buffer.concat([padding, Buffer.from("end")]));
    lab.write(`${platform}/coppice/home/empty`, "");
    await lab.ok(["tar", "-C", platform, "-cf", lab.write(`release/coppice-0.1.0-${platform}.tar`, ""), "coppice"]);
  }
  const sum = (name: string) => `${Bun.SHA256.hash(readFileSync(lab.file("release", name)), "hex")}  ${name}\n`;
  lab.write("release/SHA256SUMS", readdirSync(lab.file("release")).map(sum).join(""));
  return lab.file("release");
}

test("a host of another platform gets its own build, with progress, and a cut transfer leaves nothing", async () => {
  await using lab = new Lab();
  const vm = await startVm(lab, "vm", { SHELL: requireProgram("fish") });
  const pretend = (system: string) => vm.bin.write("uname", `#!/bin/sh\necho ${system}\n`, 0o755);
  const release = await releaseOfMarkers(lab, vm.file("marker"));
  const leftovers = () => readdirSync(vm.home.path).filter((name) => name.startsWith(".coppice"));

  pretend("Linux riscv64");
  expect((await lab.wt("-H", "vm", "install")).stderr).toContain("no build for linux-riscv64");
  pretend("Darwin x86_64");
  expect(await lab.wt("-H", "vm", "install")).toMatchObject({ code: 1, stderr: expect.stringContaining("--from") });

  pretend("Linux aarch64");
  expect(await lab.json("-H", "vm", "update", "--from", release, "--dry-run")).toMatchObject({ dry_run: true });
  expect([vm.read("marker"), leftovers()]).toEqual(["linux-arm64\n", []]);

  vm.bin.write("tar", "#!/bin/sh\necho 'tar: No space left on device' >&2; exit 2\n", 0o755);
  expect((await lab.wt("-H", "vm", "install", "--from", release)).stderr).toMatch(
    /No space left.*\nNothing there was changed/,
  );

  rmSync(vm.bin.file("tar"));
  rmSync(vm.file("system/tar"));
  expect((await lab.wt("-H", "vm", "install", "--from", release)).stderr).toContain("tar: not found");

  const stall = `head -c 1000000 >/dev/null; until [ -e ${vm.file("go")} ]; do sleep 0.05; done; exit 2`;
  vm.bin.write("tar", `#!/bin/sh\n${stall}\n`, 0o755);
  await lab.tmux("new-session", "-d", "-s", "person", `wt -H vm install --from ${release}; echo code $?; sh`);
  // The two binaries of 8 MB share all their blocks but the last.
  await lab.shows("person", "% of 9 MB");
  await until("the unpacking to begin", () => leftovers().length > 0);
  await vm.dropConnections();
  await lab.shows("person", "code 1");
  vm.write("go", "");
  await until("the host to clear up", () => leftovers().length === 0);
  expect(vm.home.exists(".local/bin")).toBe(false);
});
