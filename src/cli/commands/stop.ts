import { untakenMessages } from "../../model/messages.ts";
import { counted } from "../../platform/text.ts";
import { requireStoppable, stopAgent } from "../../sessions/steering/stop.ts";
import { leadTask } from "../../tasks/set.ts";
import type { Task } from "../../tasks/task.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, optionalTasksArgument, repoFlag } from "../kit/flags.ts";
import { answerEach, targetTasks } from "../kit/target.ts";

export default command({
  description: "End tasks' agents, keeping their conversations and rows",
  details:
    "A turn under way is interrupted. Messages that are still held wait for `wt resume`, or for the next `wt send`.",
  examples: ["wt stop tax", "wt stop cart tax"],
  args: {
    name: optionalTasksArgument,
    repo: repoFlag,
    json: jsonFlag,
  },
  async run(args) {
    const tasks = (await targetTasks(args)).map(leadTask);
    for (const task of tasks) await requireStoppable(task, { onlyIfIdle: false });
    await answerEach(args, stopEach(tasks), ({ name, stopped, held_messages: held }) => {
      const said = stopped
        ? `Stopped the agent of ${name}. Bring it back with: wt resume ${name}`
        : `${name} has no agent running`;
      return held > 0 ? `${said} (${counted(held, "message")} held for it)` : said;
    });
  },
});

async function* stopEach(tasks: Task[]): AsyncGenerator<{ name: string; stopped: boolean; held_messages: number }> {
  for (const task of tasks)
    yield { name: task.name, stopped: await stopAgent(task), held_messages: untakenMessages(task).length };
}
