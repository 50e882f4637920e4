import { installFlags } from "../commands/install.ts";
import { type Command, command } from "../kit/command.ts";
import { formatArguments } from "./arguments.ts";
import { fromFlag, installOn } from "./install.ts";

const flags = { "dry-run": installFlags["dry-run"], json: installFlags.json };

export default (host: string): Command =>
  command({
    description: "Bring the host's Coppice to this machine's version",
    details: "Its opt-ins stay, its agents keep running, and it says if its daemon needs a restart.",
    examples: ["wt -H vm1 update"],
    args: { from: fromFlag, ...flags },
    run: (args) => installOn(host, args.from, formatArguments(flags, args)),
  });
