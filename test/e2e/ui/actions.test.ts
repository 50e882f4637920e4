import { afterAll, expect, test } from "bun:test";
import { inspectProcess } from "../../../src/platform/process-identity.ts";
import { installAgents } from "../../support/agents.ts";
import { Lab, until } from "../../support/lab.ts";
import { ask, keyOf, launchBrowser, openUi, press, shows } from "../../support/ui.ts";

const browser = await launchBrowser();
afterAll(() => browser.close());

test("delete takes two steps and names what is at stake, and restore brings it all back", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("cart");
  const head = await task.commit({ "cart.ts": "cart\n" });
  task.write("draft.md", "half an idea");
  const { page, row, panel, dialog, errors } = await openUi(browser, repo);

  await row("cart").click();
  await press(panel, "Delete…");
  await shows(dialog, "uncommitted changes (draft.md)");
  await shows(dialog, "1 commit not in main");
  await page.keyboard.press("Enter");
  await dialog.waitFor({ state: "detached" });
  expect(task.exists()).toBe(true);

  const remove = async () => {
    await press(panel, "Delete…");
    await press(dialog, "Delete anyway");
    await shows(page.getByRole("status"), "Deleted cart.");
    await row("cart").waitFor({ state: "detached" });
    expect([task.exists(), await repo.git("branch", "--list", "wt/cart")]).toEqual([false, ""]);
  };
  await remove();
  await page.getByRole("button", { name: "Undo" }).dblclick();
  await shows(page.getByRole("status"), "Restored cart.");
  expect(await page.locator(".toast").count()).toBe(1);
  expect([task.read("draft.md"), await task.git("rev-parse", "HEAD")]).toEqual(["half an idea", head]);

  await remove();
  await repo.task("cart");
  await page.getByRole("link", { name: "1 removed" }).click();
  await shows(panel, "cartdeleted");
  await press(panel, "Restore");
  await shows(panel.getByRole("alert"), 'a task named "cart" exists');
  await panel.getByLabel("New name").fill("old-cart");
  await press(panel, "Restore");
  await shows(page.getByRole("status"), "Restored old-cart.");
  await row("old-cart").waitFor();
  expect(repo.read(".worktrees/old-cart/draft.md")).toBe("half an idea");
  expect(errors).toEqual([]);
});

test("delete is blocked while a real Claude Code session is bound, and unblocks when it exits", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("cart");
  const model = installAgents(lab, { trusted: [repo] });
  await lab.ok(["wt", "plugin", "install", "claude"]);
  const turn = Promise.withResolvers<{ text: string }>();
  const id = crypto.randomUUID();
  const claude = task.ok(["claude", "-p", model.play("stay", [() => turn.promise]), `--session-id=${id}`]);
  const { page, row, panel, dialog, url } = await openUi(browser, repo);

  await shows(row("cart"), "workingclaude");
  await row("cart").click();
  await shows(panel.getByRole("region", { name: "Sessions" }), id.slice(0, 8));
  await press(panel, "Delete…");
  await shows(dialog, `it is in use by claude session ${id}`);
  expect(await dialog.getByRole("button", { name: "Delete" }).isDisabled()).toBe(true);
  const key = await keyOf(repo, "cart");
  const { seen } = await ask(url, "stakes", key);
  expect([await ask(url, "remove", { ...key, seen }), task.exists()]).toMatchObject([{ code: "in-use" }, true]);

  turn.resolve({ text: "Done" });
  await claude;
  await shows(dialog, "It holds no work");
  await press(dialog, "Delete");
  await shows(page.getByRole("status"), "Deleted cart.");
  await row("cart").waitFor({ state: "detached" });
  expect(task.exists()).toBe(false);
});

test("land shows a failed check's output, and merges once it passes", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const check = `until [ -e ${lab.file("go")} ]; do sleep 0.05; done; echo $((6*7))nd; seq 5000; cat total; grep -qx 42 total`;
  const task = await repo.task("tax", "--verify", check);
  await task.commit({ total: "forty-one\n" });
  const before = await repo.git("rev-parse", "main");
  const { page, row, panel, dialog } = await openUi(browser, repo);

  await row("tax").click();
  await press(panel, "Land…");
  await shows(dialog, "Nothing is pushed");
  await press(dialog, "Land");
  await shows(dialog.locator(".progress"), "running until");
  lab.write("go", "");
  await shows(dialog.getByRole("alert"), "forty-one");
  await shows(row("tax").locator(".pill"), "blocked");
  await shows(panel.getByRole("region", { name: "Gate" }), "forty-one");
  expect(await repo.git("rev-parse", "main")).toBe(before);
  expect(await dialog.getByRole("alert").textContent()).not.toContain("42nd");
  await panel.getByText("Show the earlier output").dispatchEvent("click");
  await shows(panel, "42nd\n1\n2\n");

  await shows(dialog, (await task.commit({ total: "42\n" })).slice(0, 7));
  await press(dialog, "Try again");
  await shows(page.getByRole("status"), "Landed tax on main");
  expect([await repo.git("show", "main:total"), task.exists()]).toEqual(["42", false]);
});

test("Ctrl-C during a landing ends its check, and moves nothing", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("tax", "--verify", `echo $$ > ${lab.file("pid")}; exec sleep 600`);
  await task.commit({ total: "42\n" });
  const { row, panel, dialog, child } = await openUi(browser, repo);
  await row("tax").click();
  await press(panel, "Land…");
  await press(dialog, "Land");
  const pid = Number(await until("the check", () => lab.exists("pid") && lab.read("pid")));
  expect(inspectProcess(pid)).not.toBeNull();
  child.kill("SIGINT");
  expect(await child.exited).toBe(0);
  expect(inspectProcess(pid)).toBeNull();
  expect([await repo.git("log", "--format=%s", "main"), task.exists()]).toEqual(["Start", true]);
});
