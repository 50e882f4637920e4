// A working day in the browser, with no terminal.
import { afterAll, expect, test } from "bun:test";
import { Lab, until } from "../../support/lab.ts";
import { setUpSteering, shellStep } from "../../support/steering.ts";
import { launchBrowser, openUi, press, shows } from "../../support/ui.ts";
import { shopOnVm } from "../remote/fixtures.ts";

const browser = await launchBrowser();
afterAll(() => browser.close());

test("from an empty page, the real Claude Code is started, allowed, corrected and landed", async () => {
  await using lab = new Lab();
  const { repo, model } = await setUpSteering(lab);
  const { page, row, panel, dialog, tab, errors } = await openUi(browser, repo, { permissions: ["notifications"] });
  const commit = (text) => shellStep("claude", `printf '${text}\\n' > rate && git add rate && git commit -qm Rate`);
  const needs = page.getByRole("region", { name: "Needs you" });
  const allow = async (text) => {
    await shows(needs, `printf '${text}\\n' > rate && git add rate && git commit -qm Rate`);
    await press(needs, "Allow");
  };
  await shows(page.locator("main"), "No tasks yet");
  await page.evaluate(() => {
    window.notes = [];
    window.Notification = class extends Notification {
      static permission = "granted";
      static requestPermission = async () => "granted";
      constructor(title, options) {
        super(title, options);
        window.notes.push(title);
      }
    };
  });
  await press(page, "Notify me");

  await page.keyboard.press("n");
  await dialog
    .getByLabel("Brief")
    .fill(`Add tax ${model.play("brief", [commit("twenty"), { text: "Tax is <b>added</b>." }])}`);
  await dialog.getByLabel("Name").fill("tax");
  await dialog.getByLabel("Check", { exact: true }).fill("cat rate; grep -qx 0.2 rate");
  await press(dialog, "Start");
  await until("the tab's title", async () => (await page.title()) === "(1) Coppice");
  await allow("twenty");
  await shows(panel.getByLabel("Turn 1"), "Tax is <b>added</b>.");
  await shows(panel.getByLabel("Turn 1"), " tokens");
  expect(await page.evaluate(() => window.notes)).toEqual(["tax needs you"]);

  await tab("Changes");
  await panel.locator(".line.added").click();
  await page.keyboard.type(`Use figures ${model.play("comment", [commit("20"), { text: "In figures." }])}`);
  await page.reload();
  await shows(panel, "1 comment, not sent yet");
  await press(panel, "Send to the agent");
  await shows(page.getByRole("status"), "Sent to tax");
  await tab("Talk");
  // A look counts only if the files are still those that were shown when the server gets to it.
  const { id } = await repo.json("show", "tax");
  await until("the look to be noted", () => repo.exists(`.git/coppice/looks/${id}`));
  await allow("20");
  expect(model.saw("comment")).toContain("rate:1\\n> twenty\\nUse figures");
  await shows(panel.getByLabel("Turn 2"), "In figures.");
  await tab("Changes");
  await panel.getByRole("link", { name: /Since I last looked/ }).click();
  await shows(panel.locator(".line.deleted"), "twenty");

  await tab("Talk");
  await press(panel.getByLabel("Turn 2"), "Undo");
  await shows(panel.getByLabel("Turn 2"), "undone");
  expect(repo.read(".worktrees/tax/rate")).toBe("twenty\n");
  await press(panel, "Redo");
  await until("the redo", () => repo.read(".worktrees/tax/rate") === "20\n");
  await panel.getByLabel("Turn 1").getByRole("link", { name: "Diff" }).click();
  await shows(panel.locator(".line.added"), "twenty");

  await tab("Terminal");
  await shows(panel.locator(".xterm-rows"), "In figures.");
  await panel.locator(".xterm-screen").click();
  await page.keyboard.type("j/2 by hand");
  await shows(panel.locator(".xterm-rows"), "j/2 by hand");
  for (const key of ["Control+u", "Control+]", "1"]) await page.keyboard.press(key);

  await press(panel, "Land…");
  await press(dialog, "Land");
  await shows(dialog.getByRole("alert"), "check failed");
  await press(dialog, "Close");
  // The message about a failed check quotes it, so the model is told what to do by an ordinary one.
  await press(panel, "Send to the agent");
  await tab("Talk");
  await shows(panel.getByLabel("Turn 3"), "This check fails once the task is merged with main");
  await shows(panel.getByLabel("Turn 3"), "finished");
  await panel.getByLabel("Message").fill(model.play("wrong", [commit("2")]));
  await page.keyboard.press("Control+Enter");
  await press(needs, "Deny");
  await needs.waitFor({ state: "detached" });
  expect(repo.read(".worktrees/tax/rate")).toBe("20\n");
  await until("an empty box", async () => (await panel.getByLabel("Message").inputValue()) === "");
  await panel.getByLabel("Message").fill(model.play("fix", [commit("0.2"), { text: "A fraction." }]));
  await page.keyboard.press("Control+Enter");
  await allow("0.2");
  await shows(row("tax").locator(".pill"), "can land");
  await press(panel, "Land…");
  await press(dialog, "Land");
  await shows(page.getByRole("status"), "Landed tax on main");
  await row("tax").waitFor({ state: "detached" });
  expect([await repo.git("show", "main:rate"), errors]).toEqual(["0.2", []]);
}, 300_000);

test("stacks are trees, a set is one task, and one attempt is chosen, at a phone's size", async () => {
  await using lab = new Lab();
  const [repo, web] = [await lab.repo(), await lab.repo("web")];
  await (await repo.task("zone")).commit({ zone: "1" });
  await repo.task("area", "--base", "zone");
  await repo.json("new", "rename", "--also", web.path, "--no-row", "--no-fetch");
  await repo.json("new", "tax", "--attempts", "2", "-a", "none", "--no-row", "--verify", "grep -qx 2 rate");
  for (const n of "12") await repo.at(`.worktrees/tax-${n}`).commit({ rate: `${n}\n` });
  for (const one of [repo, web]) await one.at(".worktrees/rename").commit({ name: "people" });
  const phone = { viewport: { width: 380, height: 700 }, hasTouch: true };
  const { page, row, panel, dialog, errors } = await openUi(browser, repo, phone);

  await shows(row("area"), "└ area");
  await shows(row("rename"), "shop + web");
  const names = await page.$$eval(".row", (rows) => rows.map((one) => one.dataset.task).join(" "));
  expect([names.includes("zone area"), names.match(/rename/g).length]).toEqual([true, 1]);
  const heights = await page.$$eval("button, .repo > header a", (all) => all.map((one) => one.offsetHeight));
  expect(Math.min(...heights)).toBeGreaterThanOrEqual(44);

  await page.getByRole("link", { name: "Compare tax" }).click();
  await press(panel, "Check and rank them");
  await shows(panel, "Best first");
  expect(await panel.locator("h3 a").allTextContents()).toEqual(["tax-2", "tax-1"]);
  await press(panel.getByLabel("tax-2"), "Land…");
  await shows(dialog, "Its rivals are stopped and removed, restorably: tax-1");
  await press(dialog, "Land");
  await shows(page.getByRole("status"), "Landed tax-2");
  await press(page, "Dismiss");

  await row("rename").click();
  await press(panel, "Land…");
  await shows(dialog, "web: 1 commit");
  await press(dialog, "Land");
  await shows(page.getByRole("status"), "Landed rename in web");
  expect([repo.read("rate"), repo.exists(".worktrees/tax-1"), web.read("name"), errors]).toEqual([
    "2\n",
    false,
    "people",
    [],
  ]);
});

test("a task moves to a host, is listed there, and comes home", async () => {
  await using lab = new Lab();
  const { repo, there } = await shopOnVm(lab);
  (await repo.task("tax", "-a", "none")).write("draft", "half");
  const { page, row, panel, dialog } = await openUi(browser, repo);
  await row("tax").click();
  await press(panel, "Move…");
  await press(dialog, "Move");
  await shows(panel.getByRole("region", { name: "vm" }), "shop / tax");
  expect(there.read(".worktrees/tax/draft")).toBe("half");
  await press(panel, "Move…");
  await press(dialog, "Move");
  await shows(page.getByRole("status"), "Moved tax to this machine");
  expect([repo.read(".worktrees/tax/draft"), there.exists(".worktrees/tax")]).toEqual(["half", false]);
});
