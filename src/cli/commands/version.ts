import { VERSION } from "../../platform/version.ts";
import { thisPlatform } from "../../setup/platforms.ts";
import { command } from "../kit/command.ts";
import { jsonFlag } from "../kit/flags.ts";
import { answer } from "../kit/output.ts";

export default command({
  description: "Print the version",
  examples: ["wt version --json"],
  skipsLogin: true,
  args: { json: jsonFlag },
  async run({ json }) {
    const about = { version: VERSION, platform: thisPlatform(), path: process.execPath, bun: Bun.version };
    answer(json, about, () => `wt ${VERSION}`);
  },
});
