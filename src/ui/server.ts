// The page, a socket that pushes the board, and one address for each call.
import type { Server, ServerWebSocket } from "bun";
import { failed, systemCode } from "../platform/errors.ts";
import { LIMITS } from "../platform/limits.ts";
import { refusalOf } from "./admission.ts";
import { answerCall } from "./api/calls.ts";
import type { Context } from "./api/context.ts";
import { Tickets } from "./api/tickets.ts";
import { assetAt, HEADERS, refusalPage } from "./assets.ts";
import { Monitor } from "./live/monitor.ts";
import { problemFrom } from "./problem.ts";

/** Tried first, because a browser remembers the theme by port. */
const USUAL_PORT = 2677;

/** Room for the longest brief. */
const LARGEST_REQUEST = 2 * LIMITS.text;

export type RunningUi = { url: string; port: number; stop(): Promise<void> };

type Page = { visible: boolean };

/** Listens on loopback. `stop` ends any running check, and lets a removal or restore finish. */
export function serveUi(port: number | undefined, cwd: string): RunningUi {
  const token = Buffer.from(crypto.getRandomValues(new Uint8Array(24))).toString("base64url");
  const pages = new Set<ServerWebSocket<Page>>();
  const stopping = new AbortController();
  const monitor = new Monitor(cwd, (board) => {
    for (const page of pages) page.send(board);
  });
  const context: Context = { monitor, tickets: new Tickets(), cwd, signal: stopping.signal };
  const countPages = (): void =>
    monitor.setAudience(pages.size === 0 ? "none" : [...pages].some(({ data }) => data.visible) ? "looking" : "away");

  const server = listen(port, (port) =>
    Bun.serve<Page>({
      hostname: "127.0.0.1",
      port,
      development: false,
      reusePort: false,
      maxRequestBodySize: LARGEST_REQUEST,
      fetch: (request, server) => respond(request, server, token, context),
      websocket: {
        open(page) {
          if (pages.size > 0) page.send(monitor.board);
          pages.add(page);
          countPages();
        },
        message(page, visibility) {
          page.data.visible = visibility === "visible";
          countPages();
        },
        close(page) {
          pages.delete(page);
          countPages();
        },
      },
    }),
  );
  return {
    url: `${server.url}?token=${token}`,
    port: Number(server.url.port),
    async stop() {
      stopping.abort(failed("interrupted", "wt ui was stopped.", "Start it again, and repeat this."));
      for (const page of pages) page.terminate();
      monitor.setAudience("none");
      await server.stop();
    },
  };
}

function listen(wanted: number | undefined, serve: (port: number) => Server<Page>): Server<Page> {
  try {
    return serve(wanted ?? USUAL_PORT);
  } catch (error) {
    if (wanted === undefined) return serve(0);
    const cause = systemCode(error) === "EADDRINUSE" ? "is in use" : "cannot be opened";
    throw failed("port", `Port ${wanted} ${cause}.`, "Name another, or leave out --port.", error);
  }
}

async function respond(
  request: Request,
  server: Server<Page>,
  secret: string,
  context: Context,
): Promise<Response | undefined> {
  const { method, headers } = request;
  const url = URL.parse(request.url);
  const path = url?.pathname ?? "";
  const opensPage = method === "GET" && path !== "/live";
  const token = url?.searchParams.get("token") ?? null;
  const refusal = refusalOf({ host: headers.get("host"), origin: headers.get("origin"), token, opensPage }, secret);
  if (refusal) return refusalPage(refusal);

  if (path === "/live" && server.upgrade(request, { data: { visible: true } })) return undefined;
  if (method !== "POST" || !path.startsWith("/api/"))
    return assetAt(path, secret) ?? new Response("There is no such page.\n", { status: 404, headers: HEADERS });
  // A landing takes as long as its checks.
  server.timeout(request, 0);
  try {
    const ticket = url?.searchParams.get("ticket") ?? crypto.randomUUID();
    const output = await answerCall(path.slice("/api/".length), await request.json(), ticket, context);
    return Response.json(output, { headers: HEADERS });
  } catch (error) {
    return Response.json(problemFrom(error), { status: 422, headers: HEADERS });
  }
}
