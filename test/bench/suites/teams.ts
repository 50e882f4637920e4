import { copyFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { API, FILES, mail, topologyFile, WEB } from "../../e2e/teams/fixtures.ts";
import { DIST, type Lab, type Place } from "../../support/lab.ts";
import { compare, emptyProgram, exec, report } from "../measure.ts";

const FINISHED = 10_000;

export default async function (lab: Lab) {
  const [quiet, busy] = [await member(lab, "quiet", 0), await member(lab, "busy", FINISHED)];
  // A program's start depends on the file system that holds it, so ours goes beside the empty one.
  copyFileSync(`${DIST}/wt`, lab.file("wt"));
  const hook = (place: Place, tool_name: string, tool_input: object) => {
    const payload = { hook_event_name: "PreToolUse", session_id: place.path, cwd: place.path, tool_name, tool_input };
    return () => exec(place, [lab.file("wt"), "hook", "claude"], JSON.stringify(payload));
  };
  const list = (place: Place) => () => exec(place, ["wt", "mail", "list"]);
  const status = (place: Place) => hook(place, "Bash", { command: "git status" });
  const against = `${FINISHED} finished messages, against none`;
  await compare({ name: `wt mail list: ${against}`, subject: list(busy), baseline: list(quiet), target: 1.5 });
  await compare({ name: `wt hook: ${against}`, subject: status(busy), baseline: status(quiet), target: 1.5 });

  const empty = await emptyProgram(lab);
  const calls = {
    "a command that writes nothing": status(quiet),
    "an edit in scope": hook(quiet, "Write", { file_path: quiet.file("web/app.ts") }),
    "a shell write in scope": hook(quiet, "Bash", { command: "echo x > web/app.ts" }),
  };
  for (const [call, subject] of Object.entries(calls)) {
    await compare({
      name: `a member's wt hook, ${call}, against an empty program`,
      subject,
      baseline: () => exec(quiet, [empty]),
      target: call.includes("in scope") ? 2 : 1.6,
      rounds: 201,
    });
  }

  await lab.tmux("new-session", "-d", "-s", "mwa", "-n", "agent-web", "cat");
  const said = busy.spawn(["wt", "team", "watch"]).stdout.getReader();
  const delays: number[] = [];
  for (let round = 0; round < 10; round++) {
    const { id } = await mail(busy, "agent-web", "Ping");
    const sent = performance.now();
    const line = new TextDecoder().decode((await said.read()).value);
    if (!line.includes(id)) throw new Error(`The watcher said: ${line}`);
    delays.push(performance.now() - sent);
  }
  report("wt team watch: from sent to its notice, slowest of 10", Math.max(...delays), 1000, "ms");
}

/** A member of a new team, with that many messages behind it, each with its copy and receipts. */
async function member(lab: Lab, name: string, finished: number) {
  const repo = await lab.repo(name, FILES);
  await repo.json("team", "init", "--yes", "--topology", topologyFile(lab, { agents: [WEB, API] }));
  const web = repo.at(".worktrees/agent-web");
  const { id } = await mail(repo, "agent-web", "Sample");
  await web.json("mail", "read");
  const [{ path }] = await web.json("mail", "done", id);
  for (let n = 1; n < finished; n++) {
    const file = basename(path).replace(".md", `-${n + 1}.md`);
    for (const box of ["agent-web/done", "coordinator/outbox"]) copyFileSync(path, repo.file(".mwa", box, file));
    for (const receipt of ["sent", "read"]) writeFileSync(repo.file(".mwa/runtime", receipt, "agent-web", file), "");
  }
  return web;
}
