import { afterAll, expect, test } from "bun:test";
import { Lab, until } from "../../support/lab.ts";
import { ask, keyOf, launchBrowser, openUi, shows, startUi } from "../../support/ui.ts";
import { wrapGit } from "../landing/fixtures.ts";

const browser = await launchBrowser();
afterAll(() => browser.close());

test("a request needs the token, a loopback Host and the page's own Origin", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const task = await repo.task("cart");
  const { page, url, row } = await openUi(browser, repo);
  await row("cart").waitFor();
  const key = await keyOf(repo, "cart");
  const body = JSON.stringify({ ...key, seen: (await ask(url, "stakes", key)).seen });
  const remove = async (search, headers) =>
    (await fetch(new URL(`/api/remove${search}`, url), { method: "POST", headers, body })).status;
  const connects = (search, origin) =>
    new Promise((resolve) => {
      const socket = new WebSocket(`ws://${url.host}/live${search}`, { headers: { origin } });
      socket.onmessage = () => resolve(true);
      socket.onclose = () => resolve(false);
    });
  const own = { origin: url.origin };
  const renamed = { host: `example.com:${url.port}`, origin: `http://example.com:${url.port}` };

  expect((await page.goto(url.origin))!.status()).toBe(401);
  await shows(page.locator("body"), "Open the whole address that wt ui printed");
  for (const path of ["/page.js", "/terminal.js"]) expect((await fetch(new URL(path, url))).status).toBe(401);
  expect(await remove("", own)).toBe(401);
  expect(await remove(`?token=${"a".repeat(32)}`, own)).toBe(401);
  expect(await remove(url.search, {})).toBe(403);
  expect(await remove(url.search, { origin: "http://127.0.0.1:1" })).toBe(403);
  expect(await remove(url.search, renamed)).toBe(403);
  expect([await connects("", url.origin), await connects(url.search, "http://example.com")]).toEqual([false, false]);
  expect(task.exists()).toBe(true);

  expect([await connects(url.search, url.origin), await remove(url.search, own), task.exists()]).toEqual([
    true,
    200,
    false,
  ]);
  expect(url.hostname).toBe("127.0.0.1");
});

test("git is left alone until a page opens, and once it closes", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.task("cart");
  const log = lab.write("git.log", "");
  wrapGit(lab, `echo "$*" >> ${log}`);
  // Only waiting can show that nothing happens. It is longer than the longest rest between two rounds.
  const isQuiet = async () => {
    const before = lab.read(log);
    await Bun.sleep(2500);
    return lab.read(log) === before;
  };
  const { url } = await startUi(repo, "--port", "0");
  expect([await isQuiet(), lab.read(log)]).toEqual([true, ""]);

  const page = await browser.newPage();
  await page.goto(url.href);
  const looks = () => lab.read(log).match(/ status |^status /gm)?.length ?? 0;
  await until("a first look", () => looks() > 0);
  await Bun.sleep(2000);
  const settled = looks();
  repo.write(".worktrees/cart/README.md", "edited\n");
  await until("a look after the edit", () => looks() > settled);
  await page.close();
  await until("git to rest", isQuiet);
});

test("a second server takes another port and token, and a port that was asked for is not replaced", async () => {
  await using lab = new Lab();
  const [first, second] = [await startUi(lab), await startUi(lab)];
  expect(second.url.port).not.toBe(first.url.port);
  expect(second.url.search).not.toBe(first.url.search);
  expect(await lab.wt("ui", "--port", first.url.port)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`Port ${first.url.port} is in use`),
  });
  expect((await lab.wt("ui", "--port", "70000")).code).toBe(2);
});
