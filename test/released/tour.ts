// Runs every command that takes --json, so that its fields can be seen.

import { rmSync } from "node:fs";
import { shopOnVm } from "../e2e/remote/fixtures.ts";
import { installAgents } from "../support/agents.ts";
import { Azure, instance } from "../support/azure/cloud.ts";
import { sendHook } from "../support/hooks.ts";
import { hostedRepo } from "../support/hosted.ts";
import { say } from "../support/jobs.ts";
import type { Lab, Place } from "../support/lab.ts";
import type { Step } from "../support/model.ts";
import { makeKey, Vm } from "../support/sshd.ts";
import { reasonIs, setUpSteering, shellStep } from "../support/steering.ts";
import { readBack, workday } from "./workday.ts";

/** Some of these report a refusal, so the exit code is not judged; a command that prints no JSON fails the test. */
async function run(place: Place, ...lines: (string | string[])[]) {
  for (const line of lines) {
    const { stdout, stderr } = await place.wt(...(Array.isArray(line) ? line : line.split(" ")), "--json");
    if (stdout === "") throw new Error(`wt ${line}: ${stderr}`);
  }
}

async function local(lab: Lab) {
  const repo = await workday(lab);
  const answers = await readBack(repo);
  const jobs = answers["job list --all"] as any[];
  const idOf = (agent: string) => jobs.find((job) => job.agent === agent).id;
  const [{ branch: lock }] = answers["lock list"] as any[];
  await run(repo, "conflicts", "diff open", "path open", "repos", "repos shop", "sync rival", "version", "status");
  await run(repo.at(".worktrees/open"), "current");
  await repo.wt("exec", "open", "--json", "--", "true");
  await run(repo, "wait open", "review rival -a audit");
  await run(repo, "land stale open", "restore removed", "restore landed --purge", "prune --dry-run");
  await run(repo, "new try -a none --attempts 2 --no-workspace --verify true");
  await repo.at(".worktrees/try-1").commit({ "try.txt": "" });
  await run(repo, "compare try --diff", "compare try", "land try-1", "unland try-1");
  await run(repo, "new row -a none", "attach row", "set row --allow src --forbid lib --verify true", "team propose");
  await run(repo, "team up --no-watch --agent-command sh --coordinator-command sh", "team close --dry-run");
  for (const event of ["UserPromptSubmit", "SessionEnd"])
    await sendHook(repo.at(".worktrees/row"), "claude", event, { session_id: "s2" });
  await run(repo, "diff row --turn 1", "undo row");
  await sendHook(repo, "codex", "UserPromptSubmit");
  await run(repo, "session exit --session s1");
  await run(repo, ["setup", "--agent", "extra", "--runtime", "shell", "--session", say()]);
  await run(repo, ...["show", "deny", "allow", "repos", "doctor", "remove"].map((verb) => `agent ${verb} extra`));
  await run(
    repo,
    "agent gc",
    "agent type show helper",
    "agent run audit Why?",
    "agent implement lead More --task task-001",
  );
  await run(repo, "agent template draft mine", "agent template validate ../tester.md");
  await run(repo, "agent template diff tester", "agent template update tester");
  await run(repo, `job cancel ${idOf("audit")}`, `job retry ${idOf("audit")}`, `job run ${idOf("audit")}`);
  await run(repo, `job watch ${idOf("audit")}`, `job resume ${idOf("boss")} retry`, `job kill ${idOf("boss")}`);
  await run(repo, `lock show ${lock}`, `lock release ${lock}`, "daemon restart", "daemon status", "daemon logs");
  const ui = repo.spawn(["wt", "ui", "--json"]);
  const { value } = await ui.stdout.getReader().read();
  lab.onResult?.(["wt", "ui", "--json"], { code: 0, stdout: Buffer.from(value!).toString(), stderr: "" });
  await repo.ok(["github-guard", "explain", "gh repo delete", "--json"]);
}

async function agents(lab: Lab) {
  const repo = await lab.repo();
  const model = installAgents(lab, { trusted: [repo] });
  model.play("", [{ text: "Ready" }]);
  await run(repo, "plugin install --trust-hooks", "plugin doctor", "doctor", "plugin uninstall");
  await run(repo, "agent start mine --runtime claude", "driver");
  lab.write("goal.md", "### Task 1: One\nDo it.");
  lab.defer(() => repo.wt("daemon", "stop"));
  await run(repo, "goal run ../goal.md --verify true");
}

async function steering(lab: Lab) {
  const { repo, model } = await setUpSteering(lab);
  // Its agent asks only once `wt new` has answered, or that answer would have more fields by chance.
  const made = Promise.withResolvers<Step>();
  await repo.json("new", "tax", "-p", model.play("ask", [() => made.promise]));
  made.resolve(shellStep("claude", "touch made"));
  await reasonIs(repo, "tax", /asks to use/);
  await run(repo, "list", "show tax", "send tax Next", "answer tax yes", "send tax Last --wait");
  await run(repo, "read tax", "read tax --all", "read tax --screen", "stop tax", "resume tax");
}

async function installed(lab: Lab) {
  lab.write("release/SHA256SUMS", `${"0".repeat(64)}  coppice-9.0.0-${(await lab.json("version")).platform}.tar\n`);
  await run(lab, `install --source ${lab.file("release")} --revision 1`, "update --check", "uninstall");
}

async function prepared(lab: Lab) {
  const repo = await lab.repo("shop", {
    ".wt.jsonc": '{ "verify": ["true"], "dependencies": [{ "install": "true", "lock": ".wt.jsonc" }] }',
  });
  await run(repo, "prepare --yes", "new cart --no-row", "prepare cart", "prepare --spares");
}

async function pullRequests(lab: Lab) {
  const { repo } = await hostedRepo(lab);
  await (await repo.task("fix")).commit({ "a.txt": "a" });
  await run(repo, "pr fix", "land fix");
}

async function hosts(lab: Lab) {
  const { repo, vm } = await shopOnVm(lab);
  installAgents(vm, { trusted: [] });
  await run(
    repo,
    "hosts",
    "-H vm new fix -a none",
    "-H vm attach fix",
    "list --hosts",
    "-H vm fetch fix",
    "-H vm rm fix",
  );
  await run(repo, "move fix vm", "-H vm move fix local", "-H vm prune");
  await run(repo, "-H vm driver", "-H vm doctor");
  rmSync(vm.home.file(".local/bin/wt"));
  await run(repo, "-H vm install --dry-run", "-H vm update --dry-run");
}

async function azure(lab: Lab) {
  const [cloud, vm] = [new Azure(lab), new Vm(lab)];
  await vm.start();
  const key = await makeKey(lab, "home/.ssh/id_azure");
  vm.authorize(key);
  cloud.workspace("research", [instance("box", { key, port: vm.port, user: vm.user })]);
  for (const args of [["list"], ["add", "box"], ["rm", "box"]]) await cloud.run(...args, "--json");
}

export const TOURS = [local, agents, steering, installed, prepared, pullRequests, hosts, azure];
