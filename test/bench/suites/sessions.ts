import { copyFileSync } from "node:fs";
import { compile } from "../../../src/setup/build.ts";
import { payload, sendHook, shellCall } from "../../support/hooks.ts";
import { DIST, type Lab } from "../../support/lab.ts";
import { compare, emptyProgram, exec } from "../measure.ts";

const FLOOR = `import { Database } from "bun:sqlite";
const { session_id } = await Bun.stdin.json();
new Database(process.env.HOME + "/.local/state/coppice/coppice.db").query("SELECT * FROM sessions WHERE id = ?").get(session_id);
process.exit(0);`;

const FILE_FLOOR = `const { session_id } = await Bun.stdin.json();
await Bun.file(process.env.HOME + "/" + session_id + ".json").json();
process.exit(0);
export {};`;

export default async function (lab: Lab) {
  const empty = await emptyProgram(lab);
  // A program's start depends on the file system that holds it, so ours go beside the empty one.
  for (const tool of ["wt", "agent-notify"]) copyFileSync(`${DIST}/${tool}`, lab.file(tool));
  const repo = await lab.repo();
  const task = await repo.task("fix");
  for (const session_id of ["bound", "unbound"]) await sendHook(repo, "codex", "UserPromptSubmit", { session_id });
  await repo.json("session", "enter", "fix", "--session", "bound");
  await sendHook(task, "claude", "UserPromptSubmit", { session_id: "claude" });

  const against = (name: string, [tool, ...args]: string[], input: string, target: number | "floor") =>
    compare({
      name,
      subject: () => exec(repo, [lab.file(tool), ...args], input),
      baseline: () => exec(repo, [empty], input),
      target,
      rounds: 201,
    });
  const call = (place, session_id) => payload(place, "PreToolUse", { session_id, ...shellCall("bun test") });
  await against("`wt hook codex`, not bound", ["wt", "hook", "codex"], call(repo, "unbound"), 1.6);
  await against("`wt hook codex`, bound", ["wt", "hook", "codex"], call(repo, "bound"), 1.6);
  await against("`wt hook claude`, in a task", ["wt", "hook", "claude"], call(task, "claude"), 1.6);
  await compile(lab.write("floor.ts", FLOOR), lab.file("floor"), { aot: true });
  await against("a program that only reads the payload and one row", ["floor"], call(repo, "bound"), "floor");
  lab.home.write("bound.json", JSON.stringify(await repo.json("session", "show", "bound")));
  await compile(lab.write("file.ts", FILE_FLOOR), lab.file("file"), { aot: true });
  await against("the same with a small file in place of the row", ["file"], call(repo, "bound"), "floor");
  await against("`wt version`: a binary of this size that does next to nothing", ["wt", "version"], "", "floor");
  await against("`agent-notify`, a turn begins", ["agent-notify"], payload(task, "UserPromptSubmit"), 1.5);
  await against("`agent-notify`, a short turn ends", ["agent-notify"], payload(task, "Stop"), 1.5);
}
