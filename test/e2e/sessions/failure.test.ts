import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { sendHook } from "../../support/hooks.ts";
import { FIXTURES, Lab } from "../../support/lab.ts";

test.each([
  ["claude", "Please run /login · API Error: 401 invalid key"],
  ["kimi", "401 invalid key"],
])("a failed turn of %s leaves its cause until the next prompt or start", async (runtime, cause) => {
  await using lab = new Lab();
  const task = await (await lab.repo()).task("fix");
  const { session_id, cwd, ...failed } = await Bun.file(`${FIXTURES}/payloads/${runtime}/StopFailure.json`).json();
  const after = async (event: string, fields = {}) => {
    await sendHook(task, runtime, event, fields);
    using database = new Database(lab.home.file(".local/state/coppice/coppice.db"));
    return database.query("SELECT details ->> 'failure' FROM sessions").values()[0]![0];
  };

  for (const clearing of ["UserPromptSubmit", "SessionStart"]) {
    expect(await after("StopFailure", failed)).toBe(cause);
    expect(await after("SessionEnd")).toBe(cause);
    expect(await after(clearing)).toBeNull();
  }
  expect(await after("StopFailure", { ...failed, agent_id: "helper" })).toBeNull();
  expect(await after("StopFailure")).toBe("an unknown error");
  const long = `\n\x1bOver\r\n${"x".repeat(500)}`;
  expect(await after("StopFailure", { last_assistant_message: long, error_message: long })).toBe(
    `Over ${"x".repeat(195)}`,
  );
});
