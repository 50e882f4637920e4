import * as v from "valibot";
import { closeHostRow, closeStrandedRow, openHostRow } from "../../remote/host-row.ts";
import { attachArguments } from "../commands/attach.ts";
import { sessionArguments } from "../commands/remote/session.ts";
import { type Command, command } from "../kit/command.ts";
import { answer } from "../kit/output.ts";
import { isInteractive } from "../kit/prompt.ts";
import { remark } from "../kit/target.ts";
import { formatArguments } from "./arguments.ts";
import { askHost, withBriefRead } from "./ask.ts";
import { visit } from "./visit.ts";

const Session = v.object({ name: v.string(), repo: v.string(), path: v.string(), watched: v.boolean() });

export default (host: string): Command =>
  command({
    description: "Go to the row of a task on the host, also after a disconnect or a reboot",
    details: "A running agent is left alone. One that has ended is resumed.",
    examples: ["wt -H vm1 attach fix-login", "wt -H vm1 attach fix-login --reattach"],
    args: {
      ...attachArguments,
      reattach: { type: "boolean", description: "Close its row here and open a new one" },
      "restart-agent": sessionArguments["restart-agent"],
    },
    async run(args) {
      const words = formatArguments(sessionArguments, withBriefRead(args));
      const { name, repo, path, watched } = await askHost(host, Session, ["remote", "session", ...words]);
      const target = { kind: "task", repo, name } as const;
      if (args.reattach) remark(await closeHostRow(host, target));
      else if (!watched) remark(await closeStrandedRow(host, target));
      const { row, remarks } = await openHostRow(host, target);
      remark(remarks);
      if (isInteractive() && !args.json) return visit(host, target, row);
      answer(args.json, { name, path, host, row }, () => (row ? `${name} is in the ${row.kind} row ${row.id}` : ""));
    },
  });
