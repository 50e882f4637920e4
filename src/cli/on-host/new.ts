import * as v from "valibot";
import { WtError } from "../../platform/errors.ts";
import { listSome } from "../../platform/text.ts";
import { openRequest } from "../../remote/create/receipts.ts";
import { openHostRow } from "../../remote/host-row.ts";
import { newArguments, requestFrom } from "../commands/new.ts";
import { type Command, command } from "../kit/command.ts";
import { answer, log } from "../kit/output.ts";
import { isInteractive } from "../kit/prompt.ts";
import { remark } from "../kit/target.ts";
import { formatArguments } from "./arguments.ts";
import { askHost, withBriefRead } from "./ask.ts";
import { repoToRunIn } from "./forward.ts";
import { visit } from "./visit.ts";

const Created = v.looseObject({
  name: v.string(),
  repo: v.string(),
  path: v.string(),
  branch: v.string(),
  copied: v.array(v.string()),
});

export default (host: string): Command =>
  command({
    description: "Make a task on the host, and a row here that shows it",
    details: "If the connection drops, run the same command again: it finishes that task and makes no second one.",
    examples: ['wt -H vm1 new fix-login -p "The login form drops the redirect"'],
    args: newArguments,
    async run(given) {
      const args = withBriefRead(given);
      // A slip in the arguments is found before connecting.
      requestFrom(args);
      const created = await create(host, formatArguments(newArguments, { ...args, json: false, attach: false }));
      const { name, repo, path, branch, copied } = created;
      const target = { kind: "task", repo, name } as const;
      const { row, remarks } = args["no-workspace"] ? { row: null, remarks: [] } : await openHostRow(host, target);
      if (copied.length > 0) log.info(`Copied ${listSome(copied, 10)}`);
      remark(remarks);
      answer(args.json, { ...created, host, row }, () => `Created ${name} in ${host}:${path}, on ${branch}`);
      if (args.attach && isInteractive()) return visit(host, target, row);
      if (!args.json && !args["no-workspace"]) log.info(`Go to it with: wt -H ${host} attach ${name}`);
    },
  });

async function create(host: string, words: string[]): Promise<v.InferOutput<typeof Created>> {
  const request = openRequest([host, repoToRunIn(words), words]);
  try {
    const created = await askHost(host, Created, ["remote", "create", `--id=${request.id}`, ...words]);
    request.answered();
    return created;
  } catch (error) {
    if (!(error instanceof WtError) || error.details.code !== "connection-lost") throw error;
    const next = "Run the same command again: it finishes that task and makes no second one.";
    throw new WtError(error.message, { ...error.details, next });
  }
}
