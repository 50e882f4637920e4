// The questions that nothing on this machine can answer. Each gives null when GitHub does not say.
import * as v from "valibot";
import { findProgram, run } from "../platform/process.ts";

const TIMEOUT_MS = 4000;

const NODE_QUERY = `query($id: ID!) { node(id: $id) {
  ... on Repository { nameWithOwner }
  ... on RepositoryNode { repository { nameWithOwner } }
  ... on PullRequestReviewThread { repository { nameWithOwner } }
  ... on Comment { viewerDidAuthor }
} }`;

const named = v.object({ nameWithOwner: v.string() });
const nodeSchema = v.object({
  nameWithOwner: v.optional(v.string()),
  repository: v.optional(named),
  viewerDidAuthor: v.optional(v.boolean(), false),
});
const user = v.object({ login: v.pipe(v.string(), v.toLowerCase()) });

export async function askDefaultBranch(repository: string): Promise<string | null> {
  return (await ask([`repos/${repository}`], v.object({ default_branch: v.string() })))?.default_branch ?? null;
}

/** Whether the gh login wrote the issue, comment or review at a REST path. */
export async function askIsOwn(path: string): Promise<boolean | null> {
  const [viewer, item] = await Promise.all([ask(["user"], user), ask([path], v.object({ user: v.nullable(user) }))]);
  return viewer && item && viewer.login === item.user?.login;
}

/** Where a GraphQL node is, and whether the gh login wrote it. */
export async function askNode(id: string): Promise<{ repository: string; isOwn: boolean } | null> {
  const schema = v.object({ data: v.object({ node: nodeSchema }) });
  const node = (await ask(["graphql", "-f", `query=${NODE_QUERY}`, "-f", `id=${id}`], schema))?.data.node;
  const repository = node?.nameWithOwner ?? node?.repository?.nameWithOwner;
  return node && repository ? { repository: repository.toLowerCase(), isOwn: node.viewerDidAuthor } : null;
}

async function ask<Schema extends v.GenericSchema>(
  args: string[],
  schema: Schema,
): Promise<v.InferOutput<Schema> | null> {
  if (!findProgram("gh")) return null;
  const env = { GH_HOST: "github.com", GH_FORCE_TTY: undefined, CLICOLOR_FORCE: undefined };
  const { code, stdout } = await run(["gh", "api", ...args], { env, timeoutMs: TIMEOUT_MS });
  const result = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), stdout);
  return code === 0 && result.success ? result.output : null;
}
