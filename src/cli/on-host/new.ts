import * as v from "valibot";
import { hasCode, WtError } from "../../platform/errors.ts";
import { listSome } from "../../platform/text.ts";
import { openRequest } from "../../remote/create/receipts.ts";
import { openHostRow } from "../../remote/host-row.ts";
import { attemptsFrom, newArguments, requestFrom } from "../commands/new.ts";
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
  set: v.optional(v.array(v.looseObject({ name: v.string(), path: v.string(), branch: v.string() }))),
});

const Answer = v.union([Created, v.array(Created)]);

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
      const attempts = attemptsFrom(args);
      const created = await create(host, formatArguments(newArguments, { ...args, json: false, attach: false }));
      const opened = [];
      for (const task of [created].flat()) {
        const target = { kind: "task", repo: task.repo, name: task.name } as const;
        const { row, remarks } = args["no-workspace"] ? { row: null, remarks: [] } : await openHostRow(host, target);
        remark(remarks);
        opened.push({ target, line: { ...task, host, row } });
      }
      const lines = opened.map(({ line }) => line);
      const copied = new Set(lines.flatMap((line) => line.copied));
      if (copied.size > 0) log.info(`Copied ${listSome([...copied], 10)}`);
      answer(args.json, attempts ? lines : lines[0], () =>
        lines
          .flatMap((line) => line.set ?? [line])
          .map(({ name, path, branch }) => `Created ${name} in ${host}:${path}, on ${branch}`)
          .join("\n"),
      );
      const [first] = opened;
      if (first && args.attach && isInteractive()) return visit(host, first.target, first.line.row);
      if (!args.json && !args["no-workspace"]) log.info(`Go to it with: wt -H ${host} attach ${first?.line.name}`);
    },
  });

async function create(host: string, words: string[]): Promise<v.InferOutput<typeof Answer>> {
  const request = openRequest([host, repoToRunIn(words), words]);
  try {
    const created = await askHost(host, Answer, ["remote", "create", `--id=${request.id}`, ...words]);
    request.answered();
    return created;
  } catch (error) {
    if (!hasCode(error, "connection-lost")) throw error;
    const next = "Run the same command again: it finishes that task and makes no second one.";
    throw new WtError(error.message, { ...error.details, next });
  }
}
