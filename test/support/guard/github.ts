// The part of GitHub that the guard asks about, for the real gh. The guard only reads, so any write fails the test.
import { parse } from "graphql";
import type { Lab } from "../lab.ts";

const REST: Record<string, object> = {
  "/user": { login: "Dev" },
  "/repos/acme/legacy": { default_branch: "trunk" },
  "/repos/acme/shop/issues/1": { user: { login: "dev" } },
  "/repos/acme/shop/issues/2": { user: { login: "someone" } },
  "/repos/acme/shop/issues/3": { user: null },
  "/repos/acme/shop/issues/comments/11": { user: { login: "dev" } },
  "/repos/acme/shop/issues/comments/12": { user: { login: "someone" } },
  "/repos/acme/shop/pulls/4/reviews/21": { user: { login: "dev" } },
};

const inShop = { repository: { nameWithOwner: "Acme/shop" } };
const NODES: Record<string, object> = {
  R_shop: { nameWithOwner: "Acme/shop" },
  PR_4: { ...inShop, viewerDidAuthor: false },
  PRRT_here: inShop,
  PRRT_there: { repository: { nameWithOwner: "other/thing" } },
  IC_mine: { ...inShop, viewerDidAuthor: true },
  IC_theirs: { ...inShop, viewerDidAuthor: false },
};

/** Logs gh in to the stand-in, with any more lines for its config.yml. Returns the paths that were asked for. */
export function serveGitHub(lab: Lab, moreConfig = "") {
  const asked: string[] = [];
  const refused: string[] = [];
  const server = Bun.serve({
    unix: lab.file("gh.sock"),
    async fetch(request) {
      const { pathname } = new URL(request.url);
      asked.push(pathname);
      if (request.headers.get("authorization") !== "token dummy") return Response.json({}, { status: 401 });
      if (request.method === "GET") return Response.json(REST[pathname] ?? {}, { status: REST[pathname] ? 200 : 404 });
      const { query = "", variables } = (await request.json()) as any;
      if (pathname === "/graphql" && parse(query).definitions.every((part: any) => part.operation === "query")) {
        const node = NODES[variables.id] ?? null;
        return Response.json({
          data: { node },
          errors: node ? undefined : [{ type: "NOT_FOUND", message: "No node" }],
        });
      }
      refused.push(`${request.method} ${pathname}`);
      return Response.json({}, { status: 403 });
    },
  });
  lab.defer(() => {
    server.stop(true);
    if (refused.length > 0) throw new Error(`The guard wrote to GitHub: ${refused.join(", ")}`);
  });
  lab.home.write(".config/gh/config.yml", `http_unix_socket: ${lab.file("gh.sock")}\n${moreConfig}`);
  Object.assign(lab.env, { GH_TOKEN: "dummy", GH_TELEMETRY: "false", GH_NO_UPDATE_NOTIFIER: "1" });
  return asked;
}
