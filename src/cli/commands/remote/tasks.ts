import { readInventory } from "../../../remote/inventory.ts";
import { command } from "../../kit/command.ts";
import { printJson } from "../../kit/output.ts";

export default command({
  description: "Print the tasks of every repository here",
  examples: ["wt remote tasks --pills"],
  skipsLogin: true,
  args: { pills: { type: "boolean", description: "Add what their cmux rows should show" } },
  run: async ({ pills }) => printJson(await readInventory(pills)),
});
