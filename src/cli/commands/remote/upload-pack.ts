import { runAttached } from "../../../platform/attached.ts";
import { command } from "../../kit/command.ts";

export const rootArgument = { type: "positional", required: true, description: "The repository's path" } as const;

export default command({
  description: "On a host: let git on another machine fetch from a repository",
  examples: ["wt remote upload-pack ~/shop"],
  skipsLogin: true,
  args: { root: rootArgument },
  run: ({ root }) => runAttached(["git", "upload-pack", "--", root]),
});
