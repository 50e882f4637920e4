import { failed } from "../../platform/errors.ts";
import { enterWorktree, exitWorktree, type Mover } from "../binding/move.ts";
import { type Caller, type McpTool, mcpTool } from "./tool.ts";

const NO_HOOKS =
  "Coppice's hooks have not run in this session, so relative paths do NOT follow the binding. Use absolute paths, and ask the user to run: wt plugin doctor codex";

const enter = mcpTool({
  name: "EnterWorktree",
  description:
    "Bind this session to a git worktree. Until ExitWorktree, every shell command and relative path resolves there; absolute paths are left as they are. Give a name or a path, not both.",
  parameters: {
    name: {
      description:
        "A task's name, such as fix-login: letters, digits, dashes and underscores, not a branch name. It is reused if it exists, else made from the project root's HEAD.",
    },
    path: { description: "The absolute path of an existing worktree of this repository." },
  },
  async call(destination, caller) {
    const mover = moverOf(caller);
    const entered = await enterWorktree(mover, destination, caller.confirm);
    return mover.session.process ? entered : { ...entered, remarks: [...entered.remarks, NO_HOOKS] };
  },
});

const exit = mcpTool({
  name: "ExitWorktree",
  description: "Return this session to the project root. The worktree stays as it is: nothing is deleted or merged.",
  parameters: {},
  call: (_input, caller) => exitWorktree(moverOf(caller)),
});

export const WORKTREE_TOOLS: McpTool[] = [enter, exit];

function moverOf({ session, isSubagent }: Caller): Mover {
  if (session) return { session, isSubagent };
  throw failed("no-session", "This call does not say which session it is from.", "Call it from Codex.");
}
