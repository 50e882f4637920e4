import { expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { DIST, Lab, requireProgram, until } from "../../support/lab.ts";
import { mail, setUpTeam } from "./fixtures.ts";

test("up opens each window once, and keeps the mode and the person's own targets", async () => {
  await using lab = new Lab();
  const agent_command = `printf '%s\\n' {agent} "{worktree}" '{repo}' "$WT_NAME" > {repo}/../args; cat`;
  const tmux = {
    session: "crew",
    notify_mode: "send-keys",
    coordinator_command: "cat",
    agent_command,
    targets: { "agent-api": { target: "solo:0" } },
  };
  const { repo, web } = await setUpTeam(lab, { tmux });
  const windows = () => lab.tmux("list-windows", "-t", "crew", "-F", "#W");

  mkdirSync(lab.file("bare"));
  symlinkSync(requireProgram("git"), lab.file("bare/git"));
  const without = await repo.run([`${DIST}/wt`, "team", "up"], { env: { PATH: lab.file("bare") } });
  expect(without).toMatchObject({ code: 0, stdout: expect.stringContaining("tmux is not installed") });

  await repo.json("team", "up");
  expect((await repo.json("team", "up")).windows.map(({ state }) => state)).toEqual(["open", "open", "external"]);
  expect(await windows()).toBe("coordinator\nagent-web\n_watch");
  await until("the member's command", () => lab.exists("args") && lab.read("args"));
  expect(lab.read("args")).toBe(`agent-web\n${web.path}\n${repo.path}\nagent-web\n`);
  expect(JSON.parse(repo.read(".mwa/tmux.json"))).toMatchObject({
    session: "crew",
    notify_mode: "send-keys",
    windows: { "agent-web": { target: "crew:agent-web", cwd: web.path }, "agent-api": { target: "solo:0" } },
  });

  await mail(repo, "agent-web", "Hello");
  await until("the watcher", async () => (await lab.screen("crew:_watch")).includes("no agent is known"));
  expect((await lab.screen("crew:agent-web")).trim()).toBe("");
  await repo.json("team", "close");
  expect(await windows()).toBe("coordinator");
});

test("the watcher displays each message once, in the recipient's own session, across a restart", async () => {
  await using lab = new Lab();
  const { repo } = await setUpTeam(lab);
  repo.write(
    ".mwa/tmux.json",
    JSON.stringify({ session: "w", windows: { "agent-web": { target: "one:0" }, "agent-api": { target: "two:0" } } }),
  );
  // A second server is the person's terminal: its pane shows the first one's status line.
  const terminal = (...args: string[]) => lab.tmux("-L", "terminal", ...args);
  await lab.tmux("new-session", "-d", "-s", "one", "cat");
  await lab.tmux("new-session", "-d", "-s", "two-not-this", "cat");
  await terminal("new-session", "-d", "-s", "first", "env -u TMUX tmux attach -t one");
  await terminal("resize-window", "-t", "first", "-x", "200");
  lab.defer(() => lab.run(["tmux", "-L", "terminal", "kill-server"]));
  await until("the client", () => lab.tmux("list-clients"));
  // Someone who came later, and looks at another session.
  await terminal("new-session", "-d", "-s", "other", "env -u TMUX tmux attach -t two-not-this");
  await until("the second client", async () => (await lab.tmux("list-clients")).includes("two-not-this"));

  const old = await mail(repo, "agent-web", "Announced before");
  repo.write(".mwa/runtime/tmux-seen-w.json", JSON.stringify({ seen: [old.path] }));
  const watcher = repo.spawn(["wt", "team", "watch"]);
  const late = await mail(repo, "agent-api", "Late");
  const first = await mail(repo, "agent-web", "你好 #(touch ran) 100%");
  await until("the status line", async () =>
    (await terminal("capture-pane", "-p", "-t", "first")).includes(`wt mail read ${first.id}`),
  );
  expect(await terminal("capture-pane", "-p", "-t", "first")).toContain(
    "MWA inbox: 你好 touch ran 100 (from coordinator)",
  );
  expect(await terminal("capture-pane", "-p", "-t", "other")).not.toContain("MWA inbox");
  expect((await lab.screen("one:0")).trim()).toBe("");
  expect((await repo.wt("team", "watch", "--once")).stderr).toContain("already running");
  watcher.kill();
  await watcher.exited;

  expect(await repo.ok(["wt", "team", "watch", "--once"])).toBe("Mail for agent-api waits: tmux has no two:0");
  await lab.tmux("new-session", "-d", "-s", "two", "cat");
  expect(await repo.ok(["wt", "team", "watch", "--once"])).toBe(`Displayed ${late.id} for agent-api`);
  await until("the other session's notice", async () =>
    (await terminal("capture-pane", "-p", "-t", "first")).includes(`wt mail read ${late.id}`),
  );
  expect(await repo.ok(["wt", "team", "watch", "--once"])).toBe("");

  await terminal("kill-server");
  await until("the client to leave", async () => (await lab.tmux("list-clients")) === "");
  const unseen = await mail(repo, "agent-web", "Unseen");
  expect(await repo.ok(["wt", "team", "watch", "--once"])).toBe(`Nobody is attached to see ${unseen.id} for agent-web`);
});
