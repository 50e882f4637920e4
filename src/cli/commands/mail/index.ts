import { command } from "../../kit/command.ts";

export default command({
  description: "Send and read a team's mail",
  details: "You are the task that you are in, or else the coordinator.",
  examples: ['wt mail send --to agent-api --topic "Need /cart" "It should return the totals."', "wt mail read"],
  subCommands: {
    send: () => import("./send.ts"),
    reply: () => import("./reply.ts"),
    list: () => import("./list.ts"),
    read: () => import("./read.ts"),
    done: () => import("./done.ts"),
  },
});
