// Makes docs/images/ui.png from a busy example repo. With a folder as argument, it saves every view there instead.
// Usage, after a build: sh test/support/isolated.sh bun test/docs/screenshot.ts [folder]
import { join } from "node:path";
import { say, shellAgent, startDaemon } from "../support/jobs.ts";
import { CHECKOUT, Lab } from "../support/lab.ts";
import { launchBrowser, openUi, press, sessionEvent, shows } from "../support/ui.ts";

const source = (name: string, result: string) =>
  `import type { Cart } from "./types";\n\nexport function ${name}(cart: Cart): number {\n  const items = cart.items.filter((item) => item.inStock);\n  return ${result};\n}\n`;
const total = (result: string) => ({ "src/cart/total.ts": source("total", result) });
const session = (result: string) => ({ "src/auth/session.ts": source("lifetime", result) });
const shipping = (result: string) => ({ "src/cart/shipping.ts": source("shipping", result) });

type Example = [name: string, brief: string, commits: Record<string, object>, event?: string, edits?: object];

const SHOP: Example[] = [
  [
    "fix-login",
    "The login form drops the redirect",
    { "Keep the redirect in the session": session("3600") },
    "PermissionRequest claude",
    { "src/auth/form.ts": "\n" },
  ],
  [
    "coupons",
    "Add a coupon field to the checkout.\nA coupon applies before tax, and an expired one says why it was refused.",
    {
      "Add the coupon type": { "src/cart/coupon.ts": source("discount", "cart.coupon?.amount ?? 0") },
      "Take coupons off the total": total("sum(items) - discount(cart)"),
    },
    "Stop claude",
  ],
  ["order-emails", "Send a receipt when an order is paid", { "Send receipts": { "src/mail/receipt.ts": "\n" } }],
  [
    "tax-rounding",
    "Round tax per line, not per order",
    { "Round each line": total("sum(items.map(withTax))") },
    "UserPromptSubmit codex",
    { "test/tax.test.ts": "\n", "src/cart/tax.ts": "\n" },
  ],
  [
    "multi-currency",
    "Show prices in the buyer's currency",
    {},
    "UserPromptSubmit claude",
    { ...total("convert(sum(items))"), ...session("cart.region.ttl") },
  ],
  [
    "free-shipping",
    "Ship for free above a threshold",
    { "Waive shipping on large orders": shipping("total(cart) > 50 ? 0 : 5") },
    "Stop codex",
  ],
  ["search-index", "Index product titles for search", {}],
];

await using lab = new Lab();
lab.settings({ verify: ["npm test"] });
const shop = await lab.repo("home/shop", {
  ...total("sum(items)"),
  ...session("600"),
  ...shipping("5"),
  "docs/a.md": "\n",
});
const handbook = await lab.repo("home/handbook");
let age = 400;

async function add(repo, [name, brief, commits, event, edits = {}]: Example) {
  const task = await repo.task(name, "-p", brief);
  for (const [subject, files] of Object.entries(commits)) {
    age *= 0.62;
    lab.env.GIT_COMMITTER_DATE = new Date(Date.now() - age * 60_000).toISOString();
    await task.commit(files, subject);
  }
  for (const [path, text] of Object.entries(edits)) task.write(path, text);
  if (event) await sessionEvent(task, ...(event.split(" ") as [string, string]));
}

await add(shop, SHOP[5]!);
await shop.commit(shipping("6"), "Raise the shipping fee");
for (const example of SHOP.toSpliced(5, 1)) await add(shop, example);
await add(handbook, [
  "api-guide",
  "Document the orders API",
  { "Describe orders": { "orders.md": "\n" } },
  "UserPromptSubmit claude",
  { "refunds.md": "\n" },
]);
await add(handbook, ["broken-links", "Fix the links that moved", { "Fix links": { "links.md": "\n" } }]);
await shop.task("old-idea");
await shop.json("rm", "old-idea");
for (const name of ["coordinator", "tax-rounding"])
  for (const box of ["inbox", "outbox", "done"]) await shop.ok(["mkdir", "-p", `.mwa/${name}/${box}`]);
await shop.json(
  "mail",
  "send",
  "--to",
  "tax-rounding",
  "--topic",
  "Coupons change the total",
  "They apply before tax.",
);
const delegations = ["schema", "ranking"].map((id) => ({
  id,
  agent: "scout",
  action: "ask",
  prompt: `Study the ${id}`,
}));
await shellAgent(shop, "lead", say({ delegations, summary: "Split in two" }));
await shellAgent(shop, "scout", "echo Reading src/catalog; echo Found 3 tables; sleep 600");
await shop.json("agent", "ask", "lead", "Plan the search index", "--task", "search-index", "--background");
await startDaemon(shop);

await using browser = await launchBrowser();
const { page, row, panel, dialog, tab } = await openUi(browser, shop, { viewport: { width: 1440, height: 860 } });
await shows(row("search-index"), "working");
await page.getByRole("link", { name: /\d conflicts/ }).waitFor();

const [folder] = process.argv.slice(2);
const VIEWS = {
  board: () => page.keyboard.press("Escape"),
  conflicts: () => page.getByRole("link", { name: /\d conflicts/ }).click(),
  removed: () => tab("Removed"),
  overview: () => page.keyboard.press("Escape").then(() => row("coupons").click()),
  changes: () => tab("Changes"),
  land: () => press(panel, "Land…"),
  delete: () => press(dialog, "Not now").then(() => press(panel, "Delete…")),
  mail: async () => {
    await press(dialog, "Keep it");
    await page.keyboard.press("Escape");
    await row("tax-rounding").click();
    await tab("Mail");
  },
  jobs: async () => {
    await page.keyboard.press("Escape");
    await row("search-index").click();
    await tab("Jobs");
    await panel.getByText("Study the schema").click();
  },
};
async function save(path: string) {
  await page.mouse.move(0, 0);
  await Bun.sleep(600);
  await page.screenshot({ path });
}

if (folder) {
  for (const [colorScheme, width] of [
    ["light", 1440],
    ["dark", 1440],
    ["light", 400],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 860 });
    for (const [name, show] of Object.entries(VIEWS)) {
      await show();
      await save(join(folder, `${name}-${colorScheme}-${width}.png`));
    }
  }
} else {
  await VIEWS.conflicts();
  await save(join(CHECKOUT, "docs/images/ui.png"));
}
await page.context().close();
