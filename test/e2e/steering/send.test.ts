// The real Claude Code and Codex, in tmux.
import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { Lab, until } from "../../support/lab.ts";
import { orJust } from "../../support/short-form.ts";
import { AGENTS, reasonIs, setUpSteering, shellStep } from "../../support/steering.ts";

const ROW = "wt-shop-tax";

/** Claude draws a dialog before its hook has reported it. This looks in the store, as a command would count as a display. */
function reported(lab: Lab, file: string) {
  return until(`the request for ${file}`, () => {
    using store = new Database(lab.home.file(".local/state/coppice/coppice.db"), { readonly: true });
    store.run("PRAGMA busy_timeout = 30000");
    const sql = "SELECT 1 FROM sessions WHERE details ->> '$.requests[0].text' = ?";
    return store.query(sql).get(`Bash: touch ${lab.file(file)}`);
  });
}

test.each(
  orJust(
    AGENTS.flatMap((agent) => [true, false].map((hooks) => [agent, hooks] as const)),
    0,
    2,
  ),
)("%s takes messages, and its turns are told apart (hooks: %p)", async (agent, hooks) => {
  await using lab = new Lab();
  const { repo, model } = await setUpSteering(lab, { hooks });
  const ask = (text: string) => repo.wt("send", "tax", text, "--wait", "--timeout=90s");
  await repo.json("new", "tax", "-a", agent, "-p", model.play("brief", [{ text: "Begun." }]));
  expect(await ask(model.play("one", [{ text: "Line 1\nLine 2" }]))).toMatchObject({
    code: 0,
    stdout: "Line 1\nLine 2\n",
  });
  expect(await reasonIs(repo, "tax", /has finished/)).toMatchObject({
    status: "idle",
    agent_state: "idle",
    usage: { input_tokens: 20, cached_input_tokens: 0, output_tokens: 10, cost_usd: null },
  });

  const long = `/clear $(touch ran) "é" \x1b[201~\x03\r\n\t${"word\n".repeat(3000)}${model.play("long", [{ text: "Which rate?" }])} @README`;
  const asked = await repo.run(["wt", "send", "tax", "-", "--wait", "--timeout=90s"], { input: long });
  expect(asked).toMatchObject({ code: 3, stdout: "Which rate?\n" });
  expect(model.saw("long")).toContain('Message: /clear $(touch ran) \\"é\\"');
  expect(await reasonIs(repo, "tax", /asks: Which rate\?/)).toMatchObject({ status: "waiting" });

  const refusal = {
    status: 400,
    error: { type: "invalid_request_error", message: "Your credit balance is too low" },
  };
  expect(await ask(model.play("broke", [refusal]))).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("too low"),
  });
  expect(await reasonIs(repo, "tax", /turn failed: .*too low/)).toMatchObject({
    status: "blocked",
    agent_state: "idle",
  });

  await repo.json("send", "tax", model.play("slow", [() => new Promise(() => {})]));
  await until("the request", () => model.saw("slow") !== "[]");
  await until("its turn", async () => (await repo.json("read", "tax", "--all")).length === 5);
  expect(await repo.json("send", "tax", model.play("late", [{ text: "Late." }]), "--key=k")).toMatchObject({
    state: "queued",
    held: "its agent is working",
  });
  expect(await repo.wt("rm", "tax", "--close")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("it is working"),
  });
  expect(await repo.json("stop", "tax")).toEqual({ name: "tax", stopped: true, held_messages: 1 });
  expect(await reasonIs(repo, "tax", /held: its agent was stopped/)).toMatchObject({ agent_state: "exited" });

  await lab.tmux("kill-session", "-t", ROW);
  expect(await ask(model.play("back", [{ text: "Back." }]))).toMatchObject({ code: 0, stdout: "Back.\n" });
  expect(model.saw("back")).toContain("Begun.");
  expect(await repo.json("send", "tax", "again", "--key=k", "--wait")).toMatchObject({ turn: 6, answer: "Late." });
  const turns = await repo.json("read", "tax", "--all");
  expect(turns.map(({ outcome }) => outcome).join(" ")).toBe(
    "finished finished question failed interrupted finished finished",
  );
  expect(await repo.ok(["wt", "read", "tax"])).toBe("Back.");
  await lab.shows(ROW, "Back.");
  expect(await repo.ok(["wt", "read", "tax", "--screen"])).toContain("Back.");
  if (agent === "claude") expect((await repo.json("show", "tax")).usage.cost_usd).toBeGreaterThan(0);

  repo.write(".worktrees/tax/draft.ts", "");
  expect(await repo.wt("rm", "tax", "--close")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("draft.ts"),
  });
  expect((await repo.json("show", "tax")).agent_state).toBe("idle");
  expect(await repo.json("rm", "tax", "--close", "--force")).toMatchObject({ name: "tax" });
});

test.each(AGENTS)("%s is answered only on the request that was displayed, and never by a message", async (agent) => {
  await using lab = new Lab();
  const { repo, model } = await setUpSteering(lab);
  const touch = (name: string) => shellStep(agent, `touch ${lab.file(name)}`, true);
  const own = shellStep(agent, "wt answer tax yes");
  await repo.json(
    "new",
    "tax",
    "-a",
    agent,
    "-p",
    model.play("ask", [own, touch("one"), touch("two"), touch("three")]),
  );
  const first = await reasonIs(repo, "tax", /asks to use Bash: touch .*one/);
  expect(model.saw("ask")).toContain("cannot answer its own");
  expect(first).toMatchObject({ status: "waiting", permission: { text: `Bash: touch ${lab.file("one")}` } });
  expect(await repo.json("send", "tax", `1 ${model.play("next", [{ text: "Next." }])}`)).toMatchObject({
    needs_person: true,
  });

  // The person answers in the row, so what was displayed is no longer what is asked.
  await lab.shows(ROW, "1. Yes");
  await Bun.sleep(1000);
  expect(lab.exists("one")).toBe(false);
  await lab.tmux("send-keys", "-t", ROW, "1");
  await lab.shows(ROW, /two.*1\. Yes/s);
  await reported(lab, "two");
  expect(await repo.wt("answer", "tax", "yes")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("has changed"),
  });
  expect(await repo.ok(["wt", "show", "tax"])).toContain(`Asks to use\n  Bash: touch ${lab.file("two")}`);
  expect((await repo.wt("answer", "tax", "yes", "--request", first.permission.id)).code).toBe(3);
  expect(await repo.ok(["wt", "answer", "tax", "yes"])).toBe(`Allowed in tax: Bash: touch ${lab.file("two")}`);
  expect((await repo.wt("wait", "tax")).code).toBe(3);
  await reported(lab, "three");
  expect(await repo.wt("wait", "tax")).toMatchObject({ code: 3, stdout: expect.stringMatching(/touch .*three/) });
  await repo.json("answer", "tax", "no");

  await reasonIs(repo, "tax", /has finished/);
  expect(["one", "two", "three"].map((name) => lab.exists(name))).toEqual([true, true, false]);
  expect(await repo.json("read", "tax", "--all")).toMatchObject([{ outcome: "interrupted" }, { answer: "Next." }]);
  expect(await repo.wt("answer", "tax", "yes")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("not asking"),
  });
});

test.each(AGENTS)("a command that is too long for the dialog of %s can be allowed and refused", async (agent) => {
  await using lab = new Lab();
  const { repo, model } = await setUpSteering(lab);
  await repo.json("new", "tax", "-a", agent);
  const step = (name) => shellStep(agent, `echo ${name} ${"x".repeat(4500)} > ${lab.file(name)}`, true);
  await repo.json("send", "tax", model.play("long", [step("one"), step("two"), { text: "Done." }]));
  await reasonIs(repo, "tax", /asks to use Bash: echo one/);
  await repo.json("answer", "tax", "yes");
  await reasonIs(repo, "tax", /asks to use Bash: echo two/);
  await repo.json("answer", "tax", "no");
  await reasonIs(repo, "tax", /interrupted/);
  expect([lab.exists("one"), lab.exists("two")]).toEqual([true, false]);
});

test("an answer that an agent is slow to take is not called lost", async () => {
  await using lab = new Lab();
  const { repo, model } = await setUpSteering(lab);
  await repo.json("new", "tax", "-p", model.play("ask", [shellStep("claude", `touch ${lab.file("made")}`)]));
  await reasonIs(repo, "tax", /asks to use Bash: touch/);
  await lab.shows(ROW, "1. Yes");
  const [{ pid }] = await repo.json("session", "list");
  process.kill(pid, "SIGSTOP");
  const answering = repo.wt("answer", "tax", "yes");
  await Bun.sleep(6000);
  process.kill(pid, "SIGCONT");
  expect(await answering).toMatchObject({ code: 0, stderr: "" });
  await until("the command", () => lab.exists("made"));
});
