import * as v from "valibot";
import { VERSION } from "../../platform/version.ts";
import { doctorArguments } from "../commands/doctor.ts";
import { type Command, command } from "../kit/command.ts";
import { log } from "../kit/output.ts";
import { formatArguments } from "./arguments.ts";
import { askHost } from "./ask.ts";
import { runThere } from "./forward.ts";

export default (host: string): Command =>
  command({
    description: "Check the host's set-up, and that it has this machine's version",
    examples: ["wt -H vm1 doctor", "wt -H vm1 doctor --fix"],
    args: doctorArguments,
    async run(args) {
      const { version } = await askHost(host, v.object({ version: v.string() }), ["version", "--json"]);
      const code = await runThere(host, ["doctor", ...formatArguments(doctorArguments, args)]);
      if (!args.json) log.info(`This is ${host}: run any repair there, or put -H ${host} after its wt.`);
      if (version !== VERSION)
        log.warn(`${host} has ${version} and this machine ${VERSION}. Match them with: wt -H ${host} update`);
      return code;
    },
  });
