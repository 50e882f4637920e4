import { runAttached } from "../../../platform/attached.ts";
import { adoptLoginEnvironment } from "../../../remote/login.ts";
import { command } from "../../kit/command.ts";
import { remark } from "../../kit/target.ts";

export default command({
  description: "In a session on a host: run a program with the PATH and keys of a login",
  examples: ["wt remote logged-in -- wt run fix-login"],
  args: { words: { type: "positional", multiple: true, required: true, description: "The program and its arguments" } },
  async run({ words }) {
    remark(await adoptLoginEnvironment());
    return runAttached(words);
  },
});
