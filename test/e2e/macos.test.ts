// The macOS side of `wt`, simulated.
import { expect, test } from "bun:test";
import { copyFileSync } from "node:fs";
import { inspectProcess } from "../../src/platform/process-identity.ts";
import { payload } from "../support/hooks.ts";
import { inLab } from "../support/in-lab.ts";
import { Lab, requireProgram, until } from "../support/lab.ts";
import { installMacWt } from "../support/macos/mac.ts";
import { setUpTeam, WEB } from "./teams/fixtures.ts";

test("where ps is refused, commands answer, a session stays alive, and a check is still ended", async () => {
  await using lab = new Lab();
  const verification = [`echo $$ > ${lab.file("check")}; exec sleep 600`];
  const { repo, web } = await setUpTeam(lab, { agents: [{ ...WEB, verification }] });
  const env = installMacWt(lab).refusingPs;
  await web.ok(["mac-wt", "hook", "claude"], { input: payload(web, "UserPromptSubmit") });

  const shown = JSON.parse(await repo.ok(["mac-wt", "show", "agent-web", "--json"], { env }));
  expect(shown.status).toBe("working");
  expect(await repo.ok(["mac-wt", "list"], { env })).toContain("working");
  expect(await repo.ok(["mac-wt", "team", "status"], { env })).toContain("agent-web");
  const removal = await repo.run(["mac-wt", "rm", "agent-web"], { env });
  expect(removal).toMatchObject({ code: 3, stderr: expect.stringContaining("claude session s1") });

  await web.commit({ "web/app.ts": "new\n" });
  lab.settings({ landing: { verify_timeout_minutes: 0.05 } });
  const { stdout, stderr } = await web.run(["mac-wt", "handoff"], { env });
  expect(stdout + stderr).toMatch(/timed out/i);
  expect(inspectProcess(Number(lab.read("check")))).toBeNull();
});

test.each(["2.1.358", "claude.exe", "codex-aarch64-ap"])(
  "an agent without hooks named %s keeps its task",
  async (name) => {
    await using lab = new Lab();
    installMacWt(lab);
    const repo = await lab.repo();
    const task = await repo.task("fix");
    copyFileSync(requireProgram("sleep"), lab.file(name));
    const agent = task.spawn([lab.file(name), "600"]);
    const removal = await repo.run(["mac-wt", "rm", "fix"]);
    expect(removal).toMatchObject({ code: 3, stderr: expect.stringContaining(`(process ${agent.pid})`) });
    agent.kill();
    await agent.exited;
    await repo.ok(["mac-wt", "rm", "fix"]);
  },
);

test.each(["ps answers", "ps is refused"])("an agent that removes its own task keeps its row when %s", async (how) => {
  await using lab = new Lab();
  const { refusingPs } = installMacWt(lab);
  const repo = await lab.repo();
  const { row } = await repo.json("new", "fix", "-a", "none");
  copyFileSync(requireProgram("dash"), lab.file("2.1.358"));
  const line = `${how === "ps answers" ? "" : `MAC_PS=${refusingPs.MAC_PS}`} mac-wt rm fix > ../said 2>&1; touch ../over; cat`;
  await lab.tmux("new-window", "-t", `=${row.id}:`, "-c", repo.path, lab.file("2.1.358"), "-c", line);
  await until("the removal", () => lab.exists("over"));
  expect(lab.read("said")).toContain("Its row stays open");
});

test("where the disk ignores letter case, so does what a scope forbids", async () => {
  await using lab = new Lab();
  installMacWt(lab);
  const { repo, web } = await setUpTeam(lab);
  const write = (file_path: string) =>
    web.ok(["mac-wt", "hook", "claude"], {
      input: payload(web, "PreToolUse", { tool_name: "Write", tool_input: { file_path } }),
    });
  expect(await write("web/SECRET/key")).toContain("forbidden by web/secret/");
  expect(await write(`${web.path.toUpperCase()}/api/app.ts`)).toContain("api/app.ts is outside");
  expect(await write(`${repo.path.toUpperCase()}/web/app.ts`)).toContain("main checkout");
  expect(await write(`${repo.path}/.GIT/config`)).toContain("git's own");
  expect(await write(`${web.path.toUpperCase()}/web/New.ts`)).toBe("");
});

test("a release and a parcel are packed by a bsdtar that has no --owner, with no extended attributes", async () => {
  await using lab = new Lab();
  const strict = `case "$*" in *--owner* | *--group*) exit 1 ;; --version | *--no-xattrs*) ;; *) exit 1 ;; esac`;
  lab.bin.write("tar", `#!/bin/sh\n${strict}\nexec ${requireProgram("bsdtar")} "$@"\n`, 0o755);
  lab.write("build/coppice/bin/wt", "binary");
  lab.write("build/coppice/home/file", "");
  const pack = (release, folder, out) => release.pack(folder, "darwin-arm64", out, false);
  const { path } = await inLab(lab, "setup/release/release.ts", pack, lab.file("build"), lab.path);
  expect(await lab.ok(["bsdtar", "-tvf", path])).toMatch(/ 0 +0 +6 .* coppice\/bin\/wt/);
  const size = async (parcel, folder) => (await parcel.packParcel(folder)).releaseBytes;
  expect(await inLab(lab, "remote/parcel.ts", size, lab.file("build/coppice"))).toBe(6);
});
