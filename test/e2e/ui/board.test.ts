import { afterAll, expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { Lab, until } from "../../support/lab.ts";
import { launchBrowser, openUi, press, sessionEvent, shows } from "../../support/ui.ts";
import { mail, setUpTeam } from "../teams/fixtures.ts";

const browser = await launchBrowser();
afterAll(() => browser.close());

const layout = (page) =>
  page.$$eval(".repo", (repos) =>
    repos.map((repo) =>
      [repo.ariaLabel, ...[...repo.querySelectorAll(".row")].map((row) => row.dataset.task)].join(" "),
    ),
  );

test("tasks are grouped by repo, follow every change, and whoever waits comes first", async () => {
  await using lab = new Lab();
  const { page, row, errors, child } = await openUi(browser, lab);
  await shows(page.locator("main"), "No tasks yet");

  const [blog, shop] = [await lab.repo("blog"), await lab.repo("shop")];
  await blog.task("feed");
  const [cart, tax] = [await shop.task("cart", "-p", "Keep the cart\nacross logins"), await shop.task("tax")];
  await shows(row("tax"), "nothing to land");
  expect(await layout(page)).toEqual(["blog feed", "shop cart tax"]);
  await shows(row("cart"), "cart wt/cartKeep the cart");

  cart.write("README.md", "cart\n");
  await row("cart").getByLabel("1 uncommitted file").waitFor();
  await shows(row("cart").locator(".pill"), "unfinished");
  await cart.commit({});
  await shows(row("cart").locator(".pill"), "can land");
  await shop.commit({ "news.txt": "" });
  await row("cart").getByLabel("1 commit behind main").waitFor();
  await shows(row("cart").locator(".pill"), "can land");
  await row("cart").getByLabel("1 commit ahead of main").waitFor();

  await sessionEvent(tax, "PermissionRequest", "codex");
  await shows(page.getByRole("region", { name: "Needs you" }), "shop / taxcodex is waiting for your answer");
  expect(await layout(page)).toEqual(["shop tax cart", "blog feed"]);
  await until("the tab's title", async () => (await page.title()) === "(1) Coppice");
  await page.getByRole("button", { name: "Can land" }).click();
  expect(await layout(page)).toEqual(["shop cart"]);
  await page.getByRole("button", { name: "All" }).click();
  await sessionEvent(tax, "PostToolUse", "codex");
  await shows(row("tax"), "workingcodex");
  await sessionEvent(blog, "PermissionRequest");
  await shows(page.getByRole("region", { name: "Needs you" }), "blog / main checkout");

  rmSync(blog.file(".worktrees/feed"), { recursive: true });
  await shows(row("feed"), "its folder is gone");
  shop.write(".wt.jsonc", "{ broken");
  await shows(page.getByRole("region", { name: "shop" }).getByRole("alert"), ".wt.jsonc");
  expect(await row("cart").count()).toBe(1);
  rmSync(shop.file(".wt.jsonc"));
  await shows(row("cart").locator(".pill"), "can land");

  child.kill("SIGINT");
  expect(await child.exited).toBe(0);
  await shows(page.getByRole("alert"), "wt ui does not answer");
  expect(errors).toEqual([]);
});

test("markup in a brief, branch, commit, file name, diff or message stays text", async () => {
  await using lab = new Lab();
  const markup = `<img src=x onerror="document.title='run'"><b id=bold>&amp;`;
  const { repo, web, api } = await setUpTeam(lab);
  await repo.git("worktree", "add", "-q", "-b", "<i>branch", lab.file("by-hand"));
  const task = await repo.task("odd", "-p", `${markup}\n<script>document.title='run'</script>`);
  await task.commit({ [`a.${markup}`]: `${markup}\n`, "README.md": `# ${markup} Shop\n` }, markup);
  await mail(api, "agent-web", markup, markup);
  const { page, row, panel, tab, errors } = await openUi(browser, repo);
  const injected = () => page.locator("img, i, #bold, body script").count();

  await shows(row("by-hand"), "<i>branch");
  await shows(row("odd"), markup);
  await row("odd").click();
  await shows(panel.getByRole("region", { name: "Brief" }), `${markup}\n<script>document.title='run'</script>`);
  await shows(panel.getByRole("region", { name: "Commits" }), markup);
  expect(await injected()).toBe(0);
  await tab("Changes");
  await shows(panel.locator("summary"), `a.${markup}`);
  await shows(panel.locator(".line.added"), `# ${markup} Shop`);
  expect(await injected()).toBe(0);
  await row("agent-web").getByLabel("1 unread message").click();
  await tab("Mail");
  await shows(panel.locator(".message .prose"), markup);
  expect(await injected()).toBe(0);
  expect(await web.json("mail", "list")).toMatchObject([{ read: false }]);
  expect([await page.title(), errors]).toEqual(["Coppice", []]);
});

test("the forecast draws one line for each collision, and follows uncommitted edits", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { "a.txt": "a\n", "b.txt": "b\n" });
  const [one, two, late] = [await repo.task("one"), await repo.task("two"), await repo.task("late")];
  await one.commit({ "a.txt": "one\n" });
  two.write("a.txt", "two\n");
  await late.commit({ "b.txt": "late\n" });
  await repo.commit({ "b.txt": "main\n" });
  const { page, row, panel } = await openUi(browser, repo);
  await page.getByRole("link", { name: "2 conflicts" }).click();
  const lines = panel.locator(".graph path");
  await shows(lines, "one and two: a.txt");
  expect(await lines.allTextContents()).toEqual(["late and its base: b.txt", "one and two: a.txt"]);
  await press(panel, "two");
  expect(await panel.locator(".lines li").allTextContents()).toEqual(["one and twoa.txt"]);

  // The file is modified before and after, so `git status` reads the same.
  two.write("a.txt", "one\n");
  await page.getByRole("link", { name: "1 conflict", exact: true }).waitFor();
  await row("late").click();
  await shows(
    panel.getByRole("region", { name: "Gate" }),
    "conflicts with main in b.txtResolve that with: wt sync late",
  );
});

test("a 20,000-line diff can be read to its end by keyboard in a narrow window, and stays live", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.task("another");
  const task = await repo.task("big");
  const text = Array.from({ length: 20_000 }, (_, n) => `line ${n + 1};\n`).join("");
  task.write("big.txt", text);
  const { page, row, panel, errors } = await openUi(browser, repo, { viewport: { width: 380, height: 700 } });
  const overflows = () =>
    page.$$eval("html, .board, .body", (boxes) => boxes.some((box) => box.scrollWidth > box.clientWidth));
  await row("big").getByLabel("1 uncommitted file").waitFor();
  expect(await overflows()).toBe(false);

  await page.keyboard.press("/");
  await page.keyboard.type("BIG");
  await row("another").waitFor({ state: "detached" });
  for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
  await panel.waitFor();
  await page.keyboard.press("2");
  await panel.getByRole("button", { name: "Show it" }).press("Enter");
  await shows(panel, "line 1;");
  await panel.locator("summary").focus();
  await until("the last line", async () => {
    await page.keyboard.press("End");
    return (await panel.getByText("line 20000;").boundingBox()).y < 700;
  });
  expect(await overflows()).toBe(false);
  task.write("big.txt", text.replace("line 20000;", "the end"));
  await shows(panel, "the end");

  await page.keyboard.press("Escape");
  await page.locator(".row:focus[data-task=big]").waitFor();
  expect(errors).toEqual([]);
});
