import { afterAll, expect, test } from "bun:test";
import { say, settledJobs, shellAgent, startDaemon } from "../../support/jobs.ts";
import { Lab } from "../../support/lab.ts";
import { launchBrowser, openUi, press, shows } from "../../support/ui.ts";

const browser = await launchBrowser();
afterAll(() => browser.close());

test("a task's jobs show as a tree with live output, and can be cancelled, retried and resumed", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.task("cart");
  const delegations = [
    { id: "dig", agent: "helper", action: "ask", prompt: "Dig in", failure_policy: "escalate_human" },
  ];
  const once = `mkdir ${lab.file("asked")} 2>/dev/null`;
  await shellAgent(repo, "lead", `if ${once}; then ${say({ delegations })}; else ${say()}; fi`);
  const wait = (name) => `until [ -e ${lab.file(name)} ]; do sleep 0.05; done`;
  await shellAgent(repo, "helper", `echo '<b>first</b>'; ${wait("more")}; echo second; ${wait("end")}; ${say()}`);
  await repo.json("agent", "ask", "lead", "Plan the cart", "--task", "cart", "--background");
  const { page, row, panel, tab, errors } = await openUi(browser, repo);

  await shows(row("cart"), "queuedlead");
  await row("cart").click();
  await tab("Jobs");
  await shows(panel, "wt daemon start");
  await startDaemon(repo);
  const child = panel.locator('[data-job="job-1"] [data-job="job-1/delegation/dig"]');
  await child.getByRole("link").click();
  await shows(child.getByRole("log"), "<b>first</b>");
  await shows(row("cart"), "workinghelper");
  lab.write("more", "");
  await shows(child.getByRole("log"), "<b>first</b>\nsecond");

  await press(child, "Cancel job");
  await shows(child.locator(".state"), "cancelled");
  await shows(page.getByRole("region", { name: "Needs you" }), "lead's delegations are paused until you decide");
  await page.getByRole("region", { name: "Needs you" }).getByRole("link").click();
  lab.write("end", "");
  await press(panel, "Retry what failed");
  await shows(panel.locator('[data-job="job-1/continuation"] .state'), "succeeded");

  await shellAgent(repo, "flaky", `mkdir ${lab.file("tried")} && exit 1; ${say({ summary: "Second time lucky" })}`);
  await repo.json("agent", "ask", "flaky", "Try it", "--task", "cart", "--background");
  await shows(page.getByRole("region", { name: "Needs you" }), "flaky failed (exit code 1");
  await page.getByRole("region", { name: "Needs you" }).getByRole("link").click();
  await press(panel, "Retry");
  await shows(panel.locator(".job-detail"), "Second time lucky");
  expect((await settledJobs(repo)).map(({ agent, state, attempt }) => `${agent} ${state} ${attempt}`)).toEqual([
    "lead succeeded 1",
    "helper succeeded 2",
    "lead succeeded 1",
    "flaky succeeded 2",
  ]);
  expect(errors).toEqual([]);
});
