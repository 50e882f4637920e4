import { command } from "../../kit/command.ts";

export default command({
  description: "Read and add to what a team remembers",
  examples: ["wt memory read", 'wt memory propose --target decisions --topic Money "Amounts are whole cents."'],
  subCommands: {
    read: () => import("./read.ts"),
    propose: () => import("./propose.ts"),
    accept: () => import("./accept.ts"),
    reject: () => import("./reject.ts"),
  },
});
