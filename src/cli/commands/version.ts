import { VERSION } from "../../platform/version.ts";
import { command } from "../kit/command.ts";
import { jsonFlag } from "../kit/flags.ts";
import { answer } from "../kit/output.ts";

export default command({
  description: "Print the version",
  examples: ["wt version --json"],
  args: { json: jsonFlag },
  async run({ json }) {
    answer(json, { version: VERSION, platform: `${process.platform}-${process.arch}` }, () => `wt ${VERSION}`);
  },
});
