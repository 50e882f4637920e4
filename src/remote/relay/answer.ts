// Carries out a VM's request on the Mac. One that is refused, or fails, keeps its notification.

import { failed, messageOf } from "../../platform/errors.ts";
import { shellLine } from "../../platform/shell-quote.ts";
import { lockRow } from "../../rows/choose.ts";
import type { RowRequest } from "../../rows/cmux/index.ts";
import {
  closeWorkspace,
  cmuxRows,
  dismissNotification,
  findWorkspace,
  isRowOf,
  notifyInAnyRow,
  runsAgent,
} from "../../rows/cmux/index.ts";
import { surveyCommand } from "../call.ts";
import { openInEditor } from "../editor.ts";
import { hostAliases } from "../hosts.ts";
import { attachmentTo, hostRowKey, type RowTarget } from "../target.ts";
import { judgeRelayed } from "./verdict.ts";

type Notification = { id: string; row: string; kind: RowRequest["kind"]; body: string };
type TaskTarget = Extract<RowTarget, { kind: "task" }>;

const HOST_TIME_MS = 5000;

export async function carryOutRequest({ id, row, kind, body }: Notification): Promise<void> {
  const verdict = judgeRelayed({ kind, body, sender: await findWorkspace(row), aliases: hostAliases() });
  if (verdict.outcome === "ignore") return;
  if (verdict.outcome === "refuse") throw refusal(kind, verdict.reason);
  const { host, request } = verdict;
  if (request.kind === "wt-open") await openInEditor(request.path, host);
  else {
    const target: TaskTarget = { kind: "task", repo: request.repo, name: request.task };
    // A closed row takes its notifications with it.
    if (request.kind === "wt-close") return closeTaskRow(host, target, row);
    await showTaskRow(host, target);
  }
  await dismissNotification(id);
}

async function showTaskRow(host: string, target: TaskTarget): Promise<void> {
  const key = hostRowKey(host, target);
  using _lock = await lockRow(key);
  const existing = await cmuxRows.find(key);
  if (existing) await cmuxRows.focus(existing);
  else await cmuxRows.openOnHost(key, attachmentTo(host, target));
}

/** The row goes before the session: a row that lost its session would connect again. */
async function closeTaskRow(host: string, target: TaskTarget, row: string): Promise<void> {
  const ask = (...flags: string[]): Promise<string> =>
    surveyCommand(
      host,
      { argv: ["remote", "end", ...flags, "--", target.repo, target.name], repo: null },
      HOST_TIME_MS,
    );
  await ask("--check");
  const now = await findWorkspace(row);
  if (now && !isRowOf(now, hostRowKey(host, target))) throw refusal("wt-close", "the row has been renamed");
  if (now && (await runsAgent(row))) throw refusal("wt-close", "an agent is running in the row");
  if (now) await closeWorkspace(row, { force: true });
  try {
    await ask();
  } catch (error) {
    const finish = shellLine(["wt", "-H", host, "remote", "end", target.repo, target.name]);
    await notifyInAnyRow(`The session of ${target.name} is still on ${host}`, `End it with: ${finish}`);
    throw failed("session-left", `wt-close left the session: ${messageOf(error)}`, finish);
  }
}

function refusal(kind: string, reason: string): Error {
  return failed("refused-request", `Refused ${kind}: ${reason}.`, "Run the command on the Mac.");
}
