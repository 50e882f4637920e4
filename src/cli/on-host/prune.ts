import prune, { pruneArguments } from "../commands/prune.ts";
import { type Command, command } from "../kit/command.ts";
import { formatArguments } from "./arguments.ts";
import { runThere } from "./forward.ts";
import { tellLanded } from "./moving.ts";

export default (host: string): Command =>
  command({
    description: prune.description,
    details: "The host is first told what has landed in the repository you are in.",
    examples: ["wt -H vm1 prune"],
    args: pruneArguments,
    async run(args) {
      await tellLanded(host, args.repo);
      return runThere(host, ["prune", ...formatArguments(pruneArguments, args)]);
    },
  });
