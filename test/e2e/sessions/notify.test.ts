import { expect, test } from "bun:test";
import { statSync, utimesSync } from "node:fs";
import { payload, sendHook } from "../../support/hooks.ts";
import { Lab, until } from "../../support/lab.ts";

const STAMPS = ".local/state/claude-start-times";
const SILENT = { code: 0, stdout: "", stderr: "" };

test("each event gives its banner or none, naming the repo and task", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("fix");
  lab.bin.write("notify-send", `#!/bin/sh\nshift 2; printf '%s: %s' "$@" > "$HOME/banner"\n`, 0o755);
  const banner = async (input, env = {}) => {
    lab.home.write("banner", "");
    expect(await lab.run(["agent-notify"], { input, env })).toEqual(SILENT);
    return lab.home.read("banner");
  };
  const [stop, asks] = [payload(task, "Stop"), payload(task, "PermissionRequest")];
  const finished = "Claude Code · shop/fix: finished";

  expect(await banner(stop)).toBe(finished);
  expect(await banner(payload(task, "UserPromptSubmit"))).toBe("");
  expect(statSync(lab.home.file(STAMPS)).mode & 0o777).toBe(0o700);
  expect(await banner(stop, { AGENT_NOTIFY_MIN_SECONDS: "soon" })).toBe("");
  expect(await banner(stop, { AGENT_NOTIFY_MIN_SECONDS: "0" })).toBe(finished);
  for (const stamp of ["1", "garbled", "99999999999"]) {
    lab.home.write(`${STAMPS}/s1`, stamp);
    expect(await banner(stop)).toBe(finished);
  }
  utimesSync(lab.home.write(`${STAMPS}/crashed`, "1"), 1, 1);
  await banner(payload(task, "UserPromptSubmit", { session_id: "../s2" }));
  for (const event of ["SessionEnd", "StopFailure", "Interrupt"]) expect(await banner(payload(task, event))).toBe("");
  expect(["s1", "s2", "crashed"].filter((name) => lab.home.exists(`${STAMPS}/${name}`))).toEqual(["s2"]);

  expect(await banner(payload(repo, "Notification", { message: "-x $(id)\n<b>" }))).toBe(
    "Claude Code · shop: -x $(id) &lt;b&gt;",
  );
  for (const input of ["", "{"]) expect(await banner(input)).toBe("Claude Code: needs attention");
  for (const name of ["WT_JOB_ID", "CMUX_SURFACE_ID"]) expect(await banner(asks, { [name]: "1" })).toBe("");

  await sendHook(repo, "codex", "SessionStart");
  await repo.json("session", "enter", "fix", "-s", "s1");
  expect(await banner(payload(repo, "PermissionRequest"), { AGENT_NOTIFY_SOURCE: "Codex" })).toBe(
    "Codex · shop/fix: needs approval",
  );
});

test("with no desktop the message shows, as text, on a tmux client", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  lab.bin.write("notify-send", "#!/bin/sh\nexit 1\n", 0o755);
  await lab.tmux("new-session", "-d", "-s", "elsewhere");
  await lab.tmux(
    "new-session",
    "-d",
    "-s",
    "screen",
    "-x",
    "140",
    "env",
    "-u",
    "TMUX",
    "tmux",
    "-u",
    "attach",
    "-t",
    "elsewhere",
  );
  await until("a client", () => lab.tmux("list-clients"));
  const message = "100%d #(touch ran) #{pid};";
  const env = { TMUX: await lab.tmux("display-message", "-p", "#{socket_path},#{pid},0") };
  expect(await repo.run(["agent-notify"], { input: payload(repo, "Notification", { message }), env })).toEqual(SILENT);
  await lab.shows("screen", `Claude Code · shop: ${message}`);
});
