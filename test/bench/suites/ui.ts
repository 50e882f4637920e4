// The page, in Chromium: how soon a change shows with 20 and with 200 tasks, and a 20,000-line diff.
import type { Page } from "playwright-core";
import type { Lab, Place } from "../../support/lab.ts";
import { launchBrowser, openUi, sessionEvent } from "../../support/ui.ts";
import { largeRepo, median, report } from "../measure.ts";
import { busyTasks } from "./tasks.ts";

const ROUNDS = 7;
type Ui = Awaited<ReturnType<typeof openUi>>;

export default async function (lab: Lab) {
  await using browser = await launchBrowser();
  const repo = await largeRepo(lab, "shop", 2000);
  const tasks: Place[] = [];
  for (const count of [20, 200]) {
    tasks.push(...(await busyTasks(repo, tasks.length, count)));
    const ui = await openUi(browser, repo);
    await measureBoard(ui, tasks);
    if (count === 200) await measureDiff(ui, await repo.task("big"));
    await ui.page.context().close();
    ui.child.kill();
  }
}

async function measureBoard({ page, row, child }: Ui, tasks: Place[]) {
  const name = (what: string) => `\`wt ui\`, ${tasks.length} tasks, ${what}`;
  const opened = performance.now();
  await appears(page, `.rows li:nth-child(${tasks.length})`);
  report(name("until all are listed"), performance.now() - opened, 2000, "ms");
  await page.waitForFunction((count) => document.querySelectorAll(".row .pill").length === count, tasks.length);
  report(name("until all have a verdict"), performance.now() - opened, 50 * tasks.length + 1000, "ms");

  await page.getByRole("link", { name: "Landing order" }).click();
  await appears(page, ".order li");
  await page.keyboard.press("Escape");
  await Bun.sleep(3000);
  const [cpu, started] = [await cpuSeconds(child.pid), performance.now()];
  await Bun.sleep(10_000);
  const share = (1e5 * ((await cpuSeconds(child.pid)) - cpu)) / (performance.now() - started);
  if (process.platform === "linux") report(name("processor use at rest, git included"), share, 25, "% of a core");

  /** Each round changes another task, at another moment of the server's cycle. */
  const latency = async (what: string, first: number, mark: string, change: (task: Place, n: number) => unknown) => {
    const times: number[] = [];
    for (let n = first; n < first + ROUNDS; n++) {
      await Bun.sleep(130 * n);
      await change(tasks[n]!, n);
      const changed = performance.now();
      await appears(page, `.row[data-task=busy${n}] ${mark}`);
      times.push(performance.now() - changed);
    }
    report(name(`${what} shows, median`), median(times), 2000, "ms");
    report(name(`${what} shows, slowest of ${ROUNDS}`), Math.max(...times), 2000, "ms");
  };
  const own = `${tasks.length}.txt`;
  await latency("an edit by hand", 7, "[aria-label='2 uncommitted files']", (task) => task.write(own, "new\n"));
  await latency("a commit", 7, ".pill.ready", (task) => task.commit({}));
  await latency("a waiting agent", 0, ".state.waiting", (task) => sessionEvent(task, "PermissionRequest"));
  await latency("a conflict", 0, ".clash", (task, n) => task.write(`feature${n + 7}.ts`, "mine\n"));
  for (const [n, task] of tasks.slice(0, ROUNDS).entries()) {
    await sessionEvent(task, "SessionEnd");
    await task.ok(["rm", `feature${n + 7}.ts`]);
    tasks[n + 7]!.write(`feature${n + 7}.ts`, "edited\n");
  }
  await row("busy0").waitFor();
  report(name("slowest frame in 20 while scrolling"), await scrollFrames(page, ".board", 100), 50, "ms");
}

async function measureDiff({ page, row, tab }: Ui, task: Place) {
  const lines = (count: number, word: string) =>
    Array.from({ length: count }, (_, n) => `export const ${word}${n} = compute(${n}, "${word}");\n`).join("");
  // Half in one new file, and half as rewritten files.
  task.write("generated.ts", lines(10_040, "fresh"));
  for (let n = 0; n < 83; n++) task.write(`src/part0/module${Math.floor(n / 20)}/file${n}.ts`, lines(60, "value"));
  await row("big").getByLabel("84 uncommitted files").click();
  // It collides with 83 tasks, and those trial merges would take both cores from the diff.
  await row("big").locator(".clash").waitFor();
  const asked = performance.now();
  await tab("Changes");
  await page.getByRole("button", { name: "Unfold all" }).click();
  await appears(page, ".line.added");
  report("`wt ui`, a 20,000-line diff, until it shows", performance.now() - asked, 1000, "ms");
  report("`wt ui`, a 20,000-line diff, slowest frame in 20", await scrollFrames(page, ".body", 200), 50, "ms");
}

/** Checked at every frame; a locator would wait longer and longer between its tries. */
const appears = (page: Page, selector: string) =>
  page.waitForFunction((selector) => document.querySelector(selector) !== null, selector);

/** The 95th percentile of the time between frames, while scrolling `step` pixels in each. */
function scrollFrames(page: Page, selector: string, step: number) {
  return page.$eval(
    selector,
    async (box, step) => {
      const gaps: number[] = [];
      for (let last = performance.now(); gaps.length < 400; last += gaps.at(-1)!) {
        box.scrollTop = (gaps.length * step) % Math.max(1, box.scrollHeight - box.clientHeight);
        await new Promise(requestAnimationFrame);
        gaps.push(performance.now() - last);
      }
      return gaps.sort((a, b) => a - b)[380]!;
    },
    step,
  );
}

/** A process's own time and that of its finished children. Linux only. */
async function cpuSeconds(pid: number) {
  if (process.platform !== "linux") return 0;
  const fields = (await Bun.file(`/proc/${pid}/stat`).text()).split(" ");
  return fields.slice(13, 17).reduce((sum, ticks) => sum + Number(ticks), 0) / 100;
}
