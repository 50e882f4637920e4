// Whether a notification is a request that the Mac may carry out. Its body is a stranger's word: any process on
// the VM can write one. Only the row that it came through is known for certain, and so that decides the host.
import * as v from "valibot";
import { HOST_ALIAS } from "../../platform/ssh-alias.ts";
import { describeIssue } from "../../platform/validate.ts";
import type { CmuxWorkspace } from "../../rows/cmux/index.ts";
import { isPlainPath, isRowOf, type RowRequest } from "../../rows/cmux/index.ts";
import { TASK_NAME } from "../../tasks/name.ts";
import { hostRowKey } from "../target.ts";

export type RelayFacts = {
  kind: RowRequest["kind"];
  body: string;
  sender: CmuxWorkspace | undefined;
  aliases: string[];
};

export type RelayVerdict =
  { outcome: "ignore" } | { outcome: "refuse"; reason: string } | { outcome: "act"; host: string; request: RowRequest };

const Host = v.pipe(v.string(), v.regex(HOST_ALIAS, "not an ssh alias"));
const Path = v.pipe(v.string(), v.check(isPlainPath, "not a plain absolute path"));
const Name = v.pipe(v.string(), v.regex(TASK_NAME, "not a task's name"));
const OpenBody = v.pipe(v.string(), v.parseJson(), v.object({ host: Host, path: Path }));
const TaskBody = v.pipe(v.string(), v.parseJson(), v.object({ host: Host, repo: Path, task: Name }));

export function judgeRelayed({ kind, body, sender, aliases }: RelayFacts): RelayVerdict {
  const refuse = (reason: string): RelayVerdict => ({ outcome: "refuse", reason });
  if (!sender) return refuse("its row is gone");
  if (!sender.remote?.enabled) return { outcome: "ignore" };
  if (sender.remote.backend !== "cmux-tui") return refuse("its row does not use cmux-tui");

  const parsed = readBody(kind, body);
  if (typeof parsed === "string") return refuse(parsed);
  const { host, request } = parsed;
  if (!aliases.includes(host)) return refuse(`${host} is not a Host in the ssh config`);
  if (host !== sender.remote.destination) return refuse(`it names ${host} but came from ${sender.remote.destination}`);
  if (
    request.kind === "wt-close" &&
    !isRowOf(sender, hostRowKey(host, { kind: "task", repo: request.repo, name: request.task }))
  ) {
    return refuse(`it did not come from the row of ${request.task}`);
  }
  return { outcome: "act", host, request };
}

/** A string says what is wrong with it. */
function readBody(kind: RowRequest["kind"], body: string): { host: string; request: RowRequest } | string {
  if (kind === "wt-open") {
    const { success, output, issues } = v.safeParse(OpenBody, body);
    return success ? { host: output.host, request: { kind, path: output.path } } : describeIssue(issues[0]);
  }
  const { success, output, issues } = v.safeParse(TaskBody, body);
  if (!success) return describeIssue(issues[0]);
  return { host: output.host, request: { kind, repo: output.repo, task: output.task } };
}
