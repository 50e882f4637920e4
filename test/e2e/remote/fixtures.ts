import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { DIST, type Lab, type Place, until } from "../../support/lab.ts";
import { startVm, type Vm } from "../../support/sshd.ts";

export const AWKWARD = `--no-cache is "broken"; it's $(touch pwned) \`id\` !! \\\\ \\n %h #{pane_id} 修复 🌲\r\n\ttab\n`;

/** Gives a VM the built `wt` without the installer. */
export function linkWt(vm: Lab) {
  mkdirSync(vm.home.file(".local/bin"), { recursive: true });
  symlinkSync(join(DIST, "wt"), vm.home.file(".local/bin/wt"));
  vm.link("wt", join(DIST, "wt"));
}

export async function cloneOnto(vm: Vm, repo: Place, name = "shop") {
  await vm.home.git("clone", "-q", repo.path, name);
  await vm.home.at(name).git("remote", "remove", "origin");
  return vm.home.at(name);
}

/** The repo `shop`, here and on a VM that has `wt`. */
export async function shopOnVm(lab: Lab, env?: Record<string, string>) {
  const [repo, vm] = await Promise.all([lab.repo(), startVm(lab, "vm", env)]);
  linkWt(vm);
  return { repo, vm, there: await cloneOnto(vm, repo) };
}

export function addHost(lab: Lab, alias: string, port: number, file = ".ssh/config") {
  const before = lab.home.exists(file) ? lab.home.read(file) : "";
  lab.home.write(file, `${before}Host ${alias}\n  HostName 127.0.0.1\n  Port ${port}\n`, 0o600);
}

export async function sessionsOf(machine: Lab) {
  const { stdout } = await machine.run(["tmux", "list-sessions", "-F", "#{session_name}:#{session_attached}"]);
  return stdout.split("\n").filter(Boolean);
}

/** A `code` that records its arguments, one call a line. `wt` does not wait for a slow editor, so `opened` waits for a call. */
export function recordEditor(lab: Lab) {
  lab.bin.write("code", `#!/bin/sh\necho "$@" >>${lab.write("editor", "")}\n`, 0o755);
  const calls = () => lab.read("editor").split("\n").filter(Boolean);
  return { calls, opened: () => until("the editor", () => calls().length > 0).then(calls) };
}
