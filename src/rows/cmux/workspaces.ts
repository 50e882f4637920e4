// cmux's own name for a row is a workspace.
import * as v from "valibot";
import { failed } from "../../platform/errors.ts";
import { cmux, cmuxJson, onFailure } from "./cli.ts";

const CmuxWorkspace = v.object({
  id: v.string(),
  ref: v.nullish(v.string()),
  title: v.nullish(v.string(), ""),
  description: v.nullish(v.string(), ""),
  current_directory: v.nullish(v.string()),
  pinned: v.nullish(v.boolean(), false),
  remote: v.nullish(
    v.object({ enabled: v.boolean(), destination: v.nullish(v.string()), backend: v.nullish(v.string()) }),
  ),
});
export type CmuxWorkspace = v.InferOutput<typeof CmuxWorkspace>;

const Windows = v.array(v.object({ id: v.string() }));
const Listing = v.union([v.array(CmuxWorkspace), v.object({ workspaces: v.array(CmuxWorkspace) })]);
const Top = v.object({
  coding_agents: v.nullish(v.array(v.object({ resources: v.object({ process_count: v.number() }) })), []),
});

/** The rows of every window. It throws unless all were read, so a row that is not in the result does not exist. */
export async function listWorkspaces(): Promise<CmuxWorkspace[]> {
  const windows = await cmuxJson(Windows, ["--json", "list-windows"]).catch(onFailure("cmux-not-running", []));
  const listings = await Promise.all(
    windows.map(({ id }) => cmuxJson(Listing, ["workspace", "list", "--json", "--window", id])),
  );
  return listings.flatMap((listing) => (Array.isArray(listing) ? listing : listing.workspaces));
}

export async function findWorkspace(id: string): Promise<CmuxWorkspace | undefined> {
  return (await listWorkspaces()).find((workspace) => sameId(workspace.id, id));
}

/** cmux writes a UUID in either case. */
export function sameId(a: string, b: string | null | undefined): boolean {
  return a.toLowerCase() === b?.toLowerCase();
}

export async function runsAgent(id: string): Promise<boolean> {
  const { coding_agents } = await cmuxJson(Top, ["top", "--workspace", id, "--json"]);
  return coding_agents.some(({ resources }) => resources.process_count > 0);
}

/** Without `force`, cmux refuses while a process runs in the row. A pinned row always stays. */
export async function closeWorkspace(id: string, { force }: { force: boolean }): Promise<void> {
  if ((await findWorkspace(id))?.pinned) throw failed("cmux-pinned", "That cmux row is pinned.", "Unpin it in cmux.");
  await cmux(["workspace", "close", id, ...(force ? ["--force"] : [])]).catch(onFailure("cmux-no-row", ""));
  // cmux may say OK and leave the last row of a window open.
  if (await findWorkspace(id)) throw failed("cmux-kept-row", "cmux left the row open.", "Close it by hand.");
}
