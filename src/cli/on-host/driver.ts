import * as v from "valibot";
import { openHostRow } from "../../remote/host-row.ts";
import { driverArguments } from "../commands/driver.ts";
import { type Command, command } from "../kit/command.ts";
import { answer } from "../kit/output.ts";
import { isInteractive } from "../kit/prompt.ts";
import { remark } from "../kit/target.ts";
import { formatArguments } from "./arguments.ts";
import { askHost } from "./ask.ts";
import { visit } from "./visit.ts";

export default (host: string): Command =>
  command({
    description: "Go to a driver that runs on the host, and so outlasts this machine's sleep",
    examples: ["wt -H vm1 driver"],
    args: driverArguments,
    async run(args) {
      await askHost(host, v.unknown(), ["driver", ...formatArguments(driverArguments, { ...args, json: true })]);
      const { row, remarks } = await openHostRow(host, { kind: "driver" });
      remark(remarks);
      if (isInteractive() && !args.json) return visit(host, { kind: "driver" }, row);
      answer(args.json, { host, row }, () => (row ? `The driver is in the ${row.kind} row ${row.id}` : ""));
    },
  });
