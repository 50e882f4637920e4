import * as v from "valibot";
import { asWtError, failed, hasCode, usage, type WtError } from "../../platform/errors.ts";
import { mapParallel } from "../../platform/parallel.ts";
import { didYouMean } from "../../platform/suggest.ts";
import { currentSubscription, listResources } from "./az.ts";

const PROVIDER = "providers/Microsoft.MachineLearningServices/workspaces";
/** Each request is a Python process that mostly waits for the network. */
const PARALLEL_REQUESTS = 8;

/** Both names end up in a comment in the ssh config, so neither may hold a line break. */
const WORKSPACE_ID =
  /^\/subscriptions\/([\da-f-]+)\/resourceGroups\/([^/\p{Cc}]+)\/providers\/[\w.]+\/workspaces\/([\w-]+)$/iu;

export type Workspace = { subscription: string; resource_group: string; workspace: string };
/** Where to look. The default is every workspace of the current subscription. */
export type Search = Partial<Workspace>;
/** What the workspaces answered, and why some did not. */
export type Survey<Item> = { found: Item[]; failures: WtError[]; subscription: string };

const workspaceSchema = v.pipe(
  v.object({ id: v.pipe(v.string(), v.regex(WORKSPACE_ID, "it is not the id of a workspace")) }),
  v.transform(({ id }): Workspace => {
    const [, subscription = "", resource_group = "", workspace = ""] = WORKSPACE_ID.exec(id) ?? [];
    return { subscription, resource_group, workspace };
  }),
);

export function workspacePath({ subscription, resource_group, workspace }: Workspace): string {
  return `/subscriptions/${subscription}/resourceGroups/${encodeURIComponent(resource_group)}/${PROVIDER}/${workspace}`;
}

export function describeWorkspace({ workspace, resource_group }: Workspace): string {
  return `workspace ${workspace} (resource group ${resource_group})`;
}

/** Asks the workspaces side by side. One that fails does not hide the others, unless the login is at fault. */
export async function surveyWorkspaces<Item>(
  search: Search,
  ask: (workspace: Workspace) => Promise<Item[]>,
): Promise<Survey<Item>> {
  const subscription = search.subscription ?? (await currentSubscription());
  const workspaces = await findWorkspaces(subscription, search);
  const answers = await mapParallel(workspaces, (workspace) => ask(workspace).catch(asWtError), PARALLEL_REQUESTS);
  const failures = answers.flatMap((answer) => (Array.isArray(answer) ? [] : [answer]));
  const login = failures.find((failure) => hasCode(failure, "azure-login"));
  if (login) throw login;
  if (failures[0] && workspaces.length === 1) throw failures[0];
  return { found: answers.flatMap((answer) => (Array.isArray(answer) ? answer : [])), failures, subscription };
}

async function findWorkspaces(subscription: string, search: Search): Promise<Workspace[]> {
  if (!v.is(v.pipe(v.string(), v.uuid()), subscription)) {
    throw usage(
      "bad-value",
      `"${subscription}" is not a subscription id.`,
      "List the ids with: az account list -o table",
    );
  }
  const where = `subscription ${subscription}`;
  const all = await listResources(`/subscriptions/${subscription}/${PROVIDER}`, workspaceSchema, where);
  const inGroup = narrow(all, "resource_group", search.resource_group, where);
  return narrow(inGroup, "workspace", search.workspace, where);
}

/** Azure's names ignore letter case. */
function narrow(
  workspaces: Workspace[],
  field: keyof Workspace,
  wanted: string | undefined,
  where: string,
): Workspace[] {
  if (wanted === undefined) return workspaces;
  const chosen = workspaces.filter((workspace) => workspace[field].toLowerCase() === wanted.toLowerCase());
  if (chosen.length > 0) return chosen;
  const known = workspaces.map((workspace) => workspace[field]);
  throw failed(
    "no-workspace",
    `You can see no workspace ${field === "workspace" ? "named" : "in resource group"} ${wanted} in ${where}.`,
    didYouMean(wanted, known, "Check --subscription, or ask the workspace's owner for the Reader role."),
  );
}
