// `wt ui` from the compiled binary, and real Chromium to look at it with.
import { type Browser, type BrowserContextOptions, chromium, type Locator } from "playwright-core";
import { type Place, requireProgram, until } from "./lab.ts";

export function launchBrowser() {
  return chromium.launch({ executablePath: requireProgram("chromium") });
}

export async function startUi(place: Place, ...flags: string[]) {
  const child = place.spawn(["wt", "ui", ...flags]);
  const { value } = await child.stdout.getReader().read();
  if (!value) throw new Error(`wt ui ended: ${await child.stderr.text()}`);
  return { child, url: new URL(Buffer.from(value).toString().trim()) };
}

/** A page on a new server. `errors` collects what its scripts throw, and what its content policy stops. */
export async function openUi(browser: Browser, place: Place, options: BrowserContextOptions = {}) {
  const { child, url } = await startUi(place, "--port", "0");
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
  place.lab.defer(() => context.close());
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const errors: string[] = [];
  page.on("pageerror", ({ message }) => errors.push(message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && errors.push(message.text()));
  await page.goto(url.href);
  return {
    child,
    url,
    page,
    errors,
    panel: page.getByRole("complementary"),
    dialog: page.getByRole("dialog"),
    row: (name: string) => page.locator(`.row[data-task=${JSON.stringify(name)}]`),
    tab: (name: string) => page.locator(".tabs a", { hasText: name }).click(),
  };
}

/** Waits for some text, and fails with what is there in its place. */
export async function shows(where: Locator, text: string) {
  const read = async () => (await where.allTextContents()).join("\n");
  await until(
    async () => `"${text}" in ${where}, which shows:\n${await read()}`,
    async () => (await read()).includes(text),
  );
}

/** A call as the page makes it. A refusal is returned. */
export async function ask(url: URL, name: string, input: object) {
  const request = { method: "POST", headers: { origin: url.origin }, body: JSON.stringify(input) };
  return (await fetch(new URL(`/api/${name}${url.search}`, url), request)).json();
}

export async function keyOf(repo: Place, task: string) {
  return { repo: repo.path, task, id: (await repo.json("show", task)).id };
}

export const press = (where: Locator, name: string) => where.getByRole("button", { name, exact: true }).click();

/** Tells `wt hook` of an event in a session that was started in `place`. The session is open while this process lives. */
export function sessionEvent(place: Place, event: string, runtime = "claude", fields = {}) {
  const session_id = Bun.randomUUIDv5(runtime + place.path, "url");
  const payload = { hook_event_name: event, session_id, cwd: place.path, ...fields };
  return place.ok(["wt", "hook", runtime], { input: JSON.stringify(payload) });
}
