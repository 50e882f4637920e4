import { command } from "../../kit/command.ts";

export default command({
  description: "What wt runs for itself, on a host and in a host's row",
  details: "These are not for people or scripts: they change with the protocol.",
  examples: ["wt remote tasks"],
  hidden: true,
  subCommands: {
    create: () => import("./create.ts"),
    describe: () => import("./describe.ts"),
    end: () => import("./end.ts"),
    enter: () => import("./enter.ts"),
    follow: () => import("./follow.ts"),
    "logged-in": () => import("./logged-in.ts"),
    move: () => import("./move.ts"),
    session: () => import("./session.ts"),
    "status-hook": () => import("./status-hook.ts"),
    tasks: () => import("./tasks.ts"),
    tunnel: () => import("./tunnel.ts"),
    "upload-pack": () => import("./upload-pack.ts"),
  },
});
