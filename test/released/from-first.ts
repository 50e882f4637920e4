// An upgrade from the real binaries of 0.1.0, in the middle of a day. Run it with: bun run upgrade-test
import { expect, test } from "bun:test";
import { VERSION } from "../../src/platform/version.ts";
import { installAgents } from "../support/agents.ts";
import { sendHook } from "../support/hooks.ts";
import { say, shellAgent } from "../support/jobs.ts";
import { DIST, Lab, until } from "../support/lab.ts";
import { unpackedRelease } from "../support/release.ts";
import { REMOVED_FILES, workday } from "./workday.ts";

test("a running daemon, an open agent, a queued job, a team and kept work are all there afterwards", async () => {
  await using lab = new Lab();
  lab.env.PATH = lab.env.PATH.replace(DIST, lab.home.file(".local/bin"));
  lab.env.WT_AGENT_ARGS = "--permission-mode acceptEdits";
  const model = installAgents(lab, { trusted: [lab.at("shop")] });
  await lab.ok([`${DIST}/.first-release/release/coppice/bin/wt`, "install"]);
  expect((await lab.json("version")).version).toBe("0.1.0");
  const repo = await workday(lab);
  const api = repo.at(".worktrees/api");

  // Its second write comes after the upgrade, in the same turn.
  const upgraded = Promise.withResolvers<void>();
  const stray = (name) => ({ tool: "Write", input: { file_path: api.file("web", name), content: "stray" } });
  const steps = [stray("before.ts"), () => upgraded.promise.then(() => stray("after.ts")), { text: "Both refused" }];
  await repo.json("attach", "api", "-a", "claude", "-m", "sonnet", "-p", model.play("stray", steps));
  await until(
    () => lab.screen("=wt-shop-api:"),
    () => model.requests.some(({ index }) => index === 1),
  );
  await shellAgent(repo, "late", `until [ -e ${lab.file("go")} ]; do sleep 0.1; done; ${say()}`);
  const before = await repo.json("daemon", "start", "--workers", "1");
  const ask = () => repo.json("agent", "ask", "late", "Why?", "--background");
  const [running, queued] = [await ask(), await ask()];
  const stateOf = async ({ id }) => (await repo.json("job", "show", id)).state;
  await until("a running job", async () => (await stateOf(running)) === "running");
  expect(await stateOf(queued)).toBe("queued");
  const names = (await repo.json("list")).map(({ name }) => name);

  let isInstalled = false;
  const installing = lab.ok([unpackedRelease(lab).file("bin/wt"), "install"]).finally(() => {
    isInstalled = true;
  });
  const { tool: tool_name, input: tool_input } = stray("during.ts");
  do {
    const reply = await sendHook(api, "codex", "PreToolUse", { tool_name, tool_input });
    expect(reply?.hookSpecificOutput?.permissionDecision).toBe("deny");
  } while (!isInstalled);
  await installing;
  upgraded.resolve();
  lab.write("go", "");

  expect((await lab.json("version")).version).toBe(VERSION);
  await lab.shows("=wt-shop-api:", "Both refused");
  expect([api.exists("web/before.ts"), api.exists("web/after.ts")]).toEqual([false, false]);
  expect(await repo.ok(["wt", "send", "api", model.play("more", [{ text: "Still here" }]), "--wait"])).toBe(
    "Still here",
  );
  const daemon = await repo.json("daemon", "status");
  expect([daemon.running, daemon.workers, daemon.pid === before.pid]).toEqual([true, 1, false]);
  for (const job of [running, queued])
    await until(`${job.id} to succeed`, async () => (await stateOf(job)) === "succeeded");
  expect((await repo.json("list")).map(({ name }) => name)).toEqual(names);
  expect(await api.json("mail", "list")).toContainEqual(expect.objectContaining({ topic: "合計" }));
  const restored = repo.at((await repo.json("restore", "removed")).path);
  for (const [name, text] of Object.entries(REMOVED_FILES)) expect(restored.read(name)).toBe(text);
  expect((await repo.wt("plugin", "doctor", "claude")).code).toBe(0);
}, 400_000);
