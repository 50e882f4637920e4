import { withTilde } from "../../../platform/paths.ts";
import { exitWorktree } from "../../../sessions/binding/move.ts";
import { chooseSession } from "../../../sessions/choose.ts";
import { command } from "../../kit/command.ts";
import { jsonFlag } from "../../kit/flags.ts";
import { answer } from "../../kit/output.ts";
import { sessionFlag } from "./shared.ts";

export default command({
  description: "Return a Codex session to the project root, deleting and merging nothing",
  examples: ["wt session exit --session 01a2ae10"],
  args: { session: sessionFlag, json: jsonFlag },
  async run({ session, json }) {
    answer(
      json,
      exitWorktree(chooseSession(session)),
      ({ active_directory, previous_directory }) =>
        `The session is ${previous_directory ? "back" : "already"} in ${withTilde(active_directory)}`,
    );
  },
});
