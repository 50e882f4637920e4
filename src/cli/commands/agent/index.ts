import { command } from "../../kit/command.ts";

export default command({
  description: "Register named agents, which take jobs with no terminal",
  details: "The agent that works in a task's row needs no registering. Talk to it with `wt send <task>`.",
  examples: ["wt agent start lead --runtime claude", 'wt agent run lead "Why is the checkout slow?"'],
  subCommands: {
    run: () => import("./run.ts"),
    ask: () => import("./ask.ts"),
    review: () => import("./review.ts"),
    implement: () => import("./implement.ts"),
    start: () => import("./start.ts"),
    subscribe: () => import("./subscribe.ts"),
    list: () => import("./list.ts"),
    show: () => import("./show.ts"),
    allow: () => import("./allow.ts"),
    deny: () => import("./deny.ts"),
    repos: () => import("./repos.ts"),
    doctor: () => import("./doctor.ts"),
    remove: () => import("./remove.ts"),
    gc: () => import("./gc.ts"),
    prompt: () => import("./prompt.ts"),
    template: () => import("./template/index.ts"),
    type: () => import("./type/index.ts"),
  },
  sections: [
    ["Jobs", ["run", "ask", "review", "implement"]],
    ["Agents", ["start", "subscribe", "list", "show", "allow", "deny", "repos", "doctor", "remove", "gc"]],
    ["Profiles", ["prompt", "template", "type"]],
  ],
});
