import { expect, test } from "bun:test";
import { installAgents } from "../../support/agents.ts";
import { DIST, Lab, until } from "../../support/lab.ts";

test("attach starts no second agent: not while the first is starting, nor when it runs in another session", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  installAgents(lab, { trusted: [repo] });
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: `${DIST}/wt hook claude` }] }] };
  lab.home.write(".claude/settings.json", JSON.stringify({ hooks }));
  const windows = () => lab.tmux("list-windows", "-a", "-F", "#{session_name}:#{window_name}:#{window_active}");

  await repo.task("fix");
  await Promise.all([1, 2, 3].map(() => repo.json("attach", "fix")));
  expect(await windows()).toBe("wt-shop-fix:fix:1");

  const task = await repo.task("member");
  await lab.tmux("new-session", "-d", "-s", "team", "-n", "member", "-c", task.path, "wt run");
  await lab.tmux("new-window", "-t", "=team:", "-n", "lead", "sh");
  await until("its session", async () => (await repo.json("list"))[1].agent_state === "idle");
  expect((await repo.json("attach", "member")).row).toEqual({ kind: "tmux", id: "team" });
  expect(await windows()).toBe("team:member:1\nteam:lead:0\nwt-shop-fix:fix:1");
});

test("attach does not take a pane of another tmux server for the one of that number here", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("tax", "-a", "none");
  const pane = await lab.tmux("new-session", "-d", "-s", "unrelated", "-P", "-F", "#{pane_id}");
  const input = JSON.stringify({ hook_event_name: "SessionStart", session_id: "elsewhere", cwd: task.path });
  await task.ok(["wt", "hook", "claude"], { input, env: { TMUX: `${lab.file("other-socket")},1,0`, TMUX_PANE: pane } });
  expect((await repo.json("attach", "tax")).row?.id).not.toBe("unrelated");
});
