import * as v from "valibot";
import { cmux, cmuxJson } from "./cli.ts";
import { listWorkspaces, sameId } from "./workspaces.ts";

const Text = v.nullish(v.string(), "");
const Notification = v.object({ id: v.string(), workspace_id: Text, title: Text, body: Text });

export async function findNotification(
  id: string,
  row: string,
): Promise<v.InferOutput<typeof Notification> | undefined> {
  const all = await cmuxJson(v.array(Notification), ["--json", "list-notifications"]);
  return all.find((each) => sameId(each.id, id) && sameId(row, each.workspace_id));
}

export async function dismissNotification(id: string): Promise<void> {
  await cmux(["dismiss-notification", "--id", id]);
}

/** A notification needs a row, so this takes the first. */
export async function notifyInAnyRow(title: string, body: string): Promise<void> {
  const [any] = await listWorkspaces();
  if (any) await cmux(["notify", "--title", title, "--body", body, "--workspace", any.id]);
}
