// What stands in a task's way is shown, and can be handed to its agent.
import { afterAll, expect, test } from "bun:test";
import { Lab } from "../../support/lab.ts";
import { ask, keyOf, launchBrowser, openUi, press, sessionEvent, shows } from "../../support/ui.ts";

const browser = await launchBrowser();
afterAll(() => browser.close());

test("the board shows all that stops a landing, and a fault that cannot be handed over changes nothing", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { rate: "0\n", "src/cart": "0\n" });
  const [tax, cart] = [await repo.task("tax", "-a", "codex"), await repo.task("cart")];
  const head = await tax.commit({ rate: "1\n" });
  await cart.commit({ "src/cart": "1\n" });
  const { page, url, row, panel } = await openUi(browser, repo);
  await shows(row("cart"), "can land");
  repo.write("src/cart", "mine\n");
  await shows(row("cart"), "it would overwrite uncommitted work in");
  await shows(row("tax"), "can land");
  await repo.git("restore", "src/cart");
  await shows(row("cart"), "can land");

  await (await repo.task("top", "--base", "cart")).commit({ note: "1" });
  await shows(row("top"), "can land");
  cart.write("note", "mine");
  await shows(row("top"), "it would overwrite uncommitted work in");

  const fix = async () =>
    ask(url, "fix", { ...(await keyOf(repo, "tax")), head, fault: { kind: "conflicts", name: "" } });
  expect(await fix()).toMatchObject({ code: "changed" });
  await repo.commit({ rate: "2\n" });
  await row("tax").click();
  await press(panel, "Send to the agent");
  await shows(panel.getByRole("alert"), "codex is not installed");
  tax.write("draft", "mine");
  expect(await fix()).toMatchObject({ message: "Nothing was sent: uncommitted changes in draft." });
  expect(await tax.git("status", "--short")).toBe("?? draft");

  const command = `echo ${"x".repeat(5000)}; touch unseen`;
  await sessionEvent(cart, "PermissionRequest", "claude", { tool_name: "Bash", tool_input: { command } });
  await shows(page.getByRole("region", { name: "Needs you" }), command);
});
