// The page does what it showed, and says what happened.
import { afterAll, expect, test } from "bun:test";
import { connect, createServer } from "node:net";
import { installAgents } from "../../support/agents.ts";
import { hostedRepo } from "../../support/hosted.ts";
import { say, shellAgent, startDaemon } from "../../support/jobs.ts";
import { Lab, until } from "../../support/lab.ts";
import { ask, keyOf, launchBrowser, openUi, press, shows, startUi } from "../../support/ui.ts";

const browser = await launchBrowser();
afterAll(() => browser.close());

/** A forwarded port, as of `ssh -L`, that can be cut. */
async function tunnelTo(lab, port) {
  const sockets = new Set();
  const tunnel = {
    isCut: false,
    port: 0,
    cut() {
      tunnel.isCut = true;
      for (const socket of sockets) socket.destroy();
    },
  };
  const server = createServer((near) => {
    if (tunnel.isCut) return near.destroy();
    const far = connect(port, "127.0.0.1");
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  lab.defer(() => [tunnel.cut(), server.close()]);
  return Object.assign(tunnel, { port: server.address().port });
}

test("an action is refused once the task, its head, the plan or what is at stake has changed", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { ".gitignore": "*.db\n" });
  const task = await repo.task(
    "cart",
    "--verify",
    `test ! -e bad && touch ${lab.file("checking")} && until [ -e ${lab.file("go")} ]; do sleep 0.05; done`,
  );
  await task.commit({ cart: "1" });
  const { url, row } = await openUi(browser, repo);
  await row("cart").waitFor();
  const key = await keyOf(repo, "cart");
  const after = async (look, action, change) => {
    const { seen } = await ask(url, look, key);
    await change();
    return ask(url, action, { ...key, seen });
  };
  const changed = { code: "changed" };
  expect(await after("plan", "land", () => task.commit({ more: "1" }))).toMatchObject(changed);
  expect(
    await after("plan", "land", () => repo.commit({ ".wt.jsonc": '{"landing":{"method":"merge"}}' })),
  ).toMatchObject(changed);
  expect(await after("stakes", "remove", () => task.write("late.ts", ""))).toMatchObject(changed);
  await task.commit({});
  const landing = after("plan", "land", () => {});
  await until("the check", () => lab.exists("checking"));
  expect((await ask(url, "stakes", key)).obstacles[0]).toMatchObject({
    reason: expect.stringContaining("wt land"),
    waivable: false,
  });
  await task.commit({ unseen: "1" });
  lab.write("go", "");
  expect((await landing).outcome).not.toBe("landed");

  task.write("only.db", "");
  await repo.task("child", "--base", "cart");
  await shellAgent(repo, "lead", say());
  await repo.json("agent", "ask", "lead", "Why?", "--task", "cart", "--background");
  expect(JSON.stringify(await ask(url, "stakes", key))).toMatch(/job-1.*child.*only\.db/);
  await repo.json("job", "cancel", "job-1");
  const replace = async () => {
    await repo.json("rm", "cart", "--force");
    await (await repo.task("cart")).commit({ other: "1" });
  };
  expect(await after("plan", "land", replace)).toMatchObject({ message: "cart has gone since this was shown." });
  expect((await ask(url, "jobs", { repo: repo.path, most: 9 })).jobs).toMatchObject([{ can_retry: false }]);
  expect((await repo.git("ls-files")).split("\n")).toEqual([".gitignore", ".wt.jsonc"]);
});

test("an outcome survives a cut tunnel and a reload, and the view survives a restart", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const check = `touch ${lab.file("checking")}; until [ -e ${lab.file("go")} ]; do sleep 0.05; done`;
  await (await repo.task("tax", "--verify", check)).commit({ tax: "1" });
  await (await repo.task("tool", "-p", "A tool\nwith a needle")).commit({ "tool.py": 'x = 1\rprint("runs")\n' });
  const { page, url, row, panel, dialog, tab, child } = await openUi(browser, repo);
  const tunnel = await tunnelTo(lab, Number(url.port));
  await page.goto(`http://127.0.0.1:${tunnel.port}/${url.search}`);
  await row("tax").click();
  await press(panel, "Land…");
  await press(dialog, "Land");
  await until("the check", () => lab.exists("checking"));
  tunnel.cut();
  await shows(dialog, "the outcome is not known yet");
  lab.write("go", "");
  await until("the landing", () => repo.exists("tax"));
  tunnel.isCut = false;
  await dialog.waitFor({ state: "detached" });
  await page.reload();
  await shows(page.getByRole("status"), "Landed tax on main");
  await page.getByRole("link", { name: "1 removed" }).click();
  await shows(panel, "taxlanded on main as");

  await page.goto(url.href);
  await page.getByLabel("Find a task").fill("needle");
  await page.getByRole("button", { name: "Working" }).click();
  await shows(page.locator("main"), "No task matches “needle” under Working");
  await page.getByRole("button", { name: "Can land" }).click();
  await row("tool").click();
  await tab("Changes");
  await shows(panel.locator(".line.added"), 'x = 1CRprint("runs")');
  const { hash } = new URL(page.url());
  child.kill("SIGINT");
  await child.exited;
  const again = await startUi(repo, "--port", url.port);
  await shows(page.getByRole("alert"), "wt ui was restarted");
  const second = await page.context().newPage();
  await second.goto(again.url.href);
  await shows(second.locator(".line.added"), "runs");
  await page.waitForURL(again.url.href + hash);
  expect([second.url(), await second.getByLabel("Find a task").inputValue()]).toEqual([
    again.url.href + hash,
    "needle",
  ]);
});

test("a task lands by pull request once its check has passed there", async () => {
  await using lab = new Lab();
  const { repo, github } = await hostedRepo(lab);
  github.onHead = ({ head }) => github.setCheck(head, "test", "failure", null, "expected a cart");
  await (await repo.task("cart")).commit({ cart: "1" });
  const { page, row, panel, dialog } = await openUi(browser, repo);
  await row("cart").click();
  await press(panel, "Land…");
  await shows(dialog, "with a pull request into");
  await press(dialog, "Land");
  await shows(dialog.getByRole("alert"), 'check failed: "test"');
  github.setCheck(github.pulls[0].head, "test", "success", null, "");
  await press(dialog, "Try again");
  await shows(
    page.getByRole("status"),
    `Landed cart on main as ${await until("the merge", () => github.merges[0] && github.tip("main").slice(0, 7))}`,
  );
});

test("a real agent's job shows its output as it comes, and shows as cut off when its daemon dies", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.task("cart");
  const model = installAgents(lab, { trusted: [repo] });
  await repo.json("agent", "start", "lead", "--runtime", "claude");
  const steps = [{ tool: "Bash", input: { command: "ls README.md" } }, () => new Promise(() => {})];
  await repo.json("agent", "ask", "lead", model.play("look", steps), "--task", "cart", "--background");
  await startDaemon(repo);
  const { row, panel, tab } = await openUi(browser, repo);
  await row("cart").click();
  await tab("Jobs");
  await panel.locator(".job").click();
  await shows(panel.getByRole("log"), "ls README.md");
  await shows(panel.locator(".job .state"), "running");
  process.kill((await repo.json("daemon", "status")).pid, "SIGKILL");
  await shows(panel.locator(".job .state"), "cut off");
  await shows(row("cart"), "was cut off");
  await press(panel, "Cancel job");
  await shows(panel.locator(".job .state"), "cancelled");
});
