// Usage: bun run screenshot [folder]. Redraws the README's picture; with a folder, it writes every view there instead.
import { join } from "node:path";
import { say, settledJobs, shellAgent, startDaemon } from "../support/jobs.ts";
import { CHECKOUT, Lab, type Place } from "../support/lab.ts";
import { launchBrowser, openUi, press, sessionEvent, shows } from "../support/ui.ts";

const cart = (total: string) => `export function total(lines: Line[]): number {\n  return ${total};\n}\n`;

async function busyRepos(lab: Lab) {
  const shop = await lab.repo("home/shop", {
    "src/cart.ts": cart("sum(lines.map(({ price }) => price))"),
    "src/login.ts": 'export const afterLogin = () => "/";\n',
    ".wt.jsonc": '{ "verify": ["test -f src/cart.ts"] }\n',
  });
  await shop.json("trust");
  const task = async (repo: Place, name: string, brief: string, files: Record<string, string>, event?: string) => {
    const place = await repo.task(name, "-p", brief);
    if (Object.keys(files).length > 0) await place.commit(files, brief);
    if (event) await sessionEvent(place, event, name.length % 2 ? "claude" : "codex");
    return place;
  };
  const login = { "src/login.ts": "export const afterLogin = (next: string) => next;\n" };
  await task(shop, "fix-login", "Keep the redirect after login", login, "Stop");
  const taxed = { "src/cart.ts": cart("withTax(sum(lines.map(({ price }) => price)))") };
  const tax = await task(shop, "sales-tax", "Add sales tax to the cart's total", taxed);
  await sessionEvent(tax, "PermissionRequest", "claude", {
    tool_name: "Bash",
    tool_input: { command: "npm install decimal.js" },
  });
  const coupons = await task(shop, "coupons", "Apply coupon codes at checkout", {}, "UserPromptSubmit");
  coupons.write("src/cart.ts", cart("sum(lines.map(discounted))"));
  coupons.write("src/coupon.ts", "export const discounted = (line: Line) => line.price - line.discount;\n");
  await task(shop, "quantities", "Count each line's quantity", { "src/cart.ts": cart("sum(lines.map(subtotal))") });
  await task(shop, "search", "Search products by name", { "src/search.ts": "export {};\n" }, "UserPromptSubmit");
  await (await shop.task("search-filters", "--base", "search", "-p", "Filter the results by price")).commit({
    "src/filters.ts": "export {};\n",
  });
  await shop.json("attach", "quantities", "-a", "none");
  await task(shop, "receipts", "Send a receipt by email", {});

  const delegations = [{ id: "check", agent: "audit", action: "review", prompt: "Review the receipts" }];
  const first = say({ decision: "implemented", summary: "Send a receipt after payment", delegations });
  await shellAgent(shop, "lead", `if [ -e src/receipt.ts ]; then ${say()}; else echo >src/receipt.ts; ${first}; fi`);
  await shellAgent(shop, "audit", say({ summary: "The receipt matches the order" }));
  await shop.json("agent", "implement", "lead", "Send a receipt by email", "--task", "receipts", "--background");
  await startDaemon(shop);
  await settledJobs(shop);

  const site = await lab.repo("home/site");
  await task(site, "pricing", "Rewrite the pricing page", { "pricing.md": "# Pricing\n" }, "Stop");
  (await task(site, "dark-theme", "Add a dark theme", {}, "UserPromptSubmit")).write("dark.css", "");
  await site.json(
    "new",
    "banner",
    "-p",
    "Add a sale banner",
    "--attempts",
    "2",
    "--no-row",
    "--verify",
    "test -s banner.html",
  );
  for (const n of [1, 2]) await site.at(`.worktrees/banner-${n}`).commit({ "banner.html": "<p>Sale</p>\n".repeat(n) });
  return shop;
}

await using lab = new Lab();
await using browser = await launchBrowser();
const shop = await busyRepos(lab);
const [folder] = process.argv.slice(2);

for (const colorScheme of folder ? (["light", "dark"] as const) : (["light"] as const)) {
  const { page, row, panel, tab, dialog } = await openUi(browser, shop, {
    colorScheme,
    viewport: { width: 1360, height: 760 },
  });
  const shoot = async (path: string) => {
    await page.waitForLoadState("networkidle");
    await Bun.sleep(1000);
    await page.screenshot({ path });
  };
  await row("coupons").locator(".clash").waitFor();
  await row("sales-tax").click();
  await shows(panel, "quantities");
  if (!folder) {
    await shoot(join(CHECKOUT, "docs/images/ui.png"));
    break;
  }
  const view = (name: string) => shoot(join(folder, `${colorScheme}-${name}.png`));
  await view("task");
  await row("coupons").click();
  await tab("Changes");
  await panel.locator(".line.added").first().click();
  await page.keyboard.type("Round this to whole cents.");
  await view("changes");
  await page.keyboard.press("Escape");
  await row("receipts").click();
  await tab("Talk");
  await view("talk");
  await row("quantities").click();
  await tab("Terminal");
  await panel.locator(".xterm-screen").click();
  await page.keyboard.type("git show --stat\n");
  await view("terminal");
  await press(page, "New task");
  await view("start");
  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: "Compare banner" }).click();
  await press(panel, "Check and rank them");
  await shows(panel, "Best first");
  await view("attempts");
  await row("receipts").click();
  await tab("Jobs");
  await view("jobs");
  await press(panel, "Delete…");
  await dialog.waitFor();
  await view("delete");
  await page.keyboard.press("Escape");
  await page
    .getByRole("link", { name: /conflict/ })
    .first()
    .click();
  await view("conflicts");
  await page.keyboard.press("Escape");
  await page.setViewportSize({ width: 420, height: 760 });
  await view("narrow");
  await press(page, "New task");
  await view("narrow-start");
  await page.keyboard.press("Escape");
  await row("receipts").click();
  for (const name of ["Talk", "Changes"]) {
    await tab(name);
    await view(`narrow-${name.toLowerCase()}`);
  }
}
