// A stand-in for GitHub's server. The real gh reaches it over a Unix socket, and git reaches its bare repository.
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { type Answer, refusal } from "./answers.ts";
import { ROUTES } from "./routes.ts";
import { API, HOST, SLUG } from "./shapes.ts";
import { State } from "./state.ts";

export type Fault = {
  /** Matched against "POST issues/1/comments". */
  on: RegExp;
  /** A status to answer with, or a reply that is dropped or never comes. With none, the request goes on as usual. */
  answer?: number | "drop" | "hang";
  message?: string;
  headers?: Record<string, string>;
  /** The request takes effect before the fault. */
  applied?: boolean;
  /** Runs first: the place for a race. */
  before?: () => void;
  times?: number;
};

export class GitHub extends State {
  /** Every request. Its status is 0 when no reply was sent. */
  readonly requests: { line: string; query: URLSearchParams; status: number; at: number }[] = [];
  /** Requests that the stand-in does not know, or that broke its rules. */
  readonly violations: string[] = [];
  /** Those that have not fired yet. */
  readonly faults: Fault[] = [];
  /** What the token's permissions do not cover, matched as a fault is. */
  readonly withheld: RegExp[] = [];
  /** Other repositories on this server, by "owner/name". Each keeps its own state and requests. */
  readonly neighbours = new Map<string, GitHub>();
  readonly #server = createServer((request, response) => void this.#serve(request, response));

  listen(socket: string) {
    return new Promise<void>((resolve) => this.#server.listen(socket, resolve));
  }

  close() {
    this.#server.closeAllConnections();
    this.#server.close();
  }

  /** Each fault fires once, or `times` times, in the order given. */
  inject(...faults: Fault[]) {
    this.faults.push(...faults);
  }

  async #serve(request: IncomingMessage, response: ServerResponse, own = SLUG): Promise<void> {
    for (const [slug, neighbour] of this.neighbours) {
      if (!request.url || !`${request.url}/`.startsWith(`/repos/${slug}/`)) continue;
      request.url = request.url.replace(slug, SLUG);
      return neighbour.#serve(request, response, slug);
    }
    const sent = await text(request);
    const url = new URL(request.url ?? "", API);
    const line = `${request.method} ${url.pathname.replace(new RegExp(`^/repos/${SLUG}(/|$)`), "").replace("/repositories/1/", "")}`;
    const entry = { line, query: url.searchParams, status: 0, at: Date.now() };
    this.requests.push(entry);
    const fault = this.#takeFault(line);
    fault?.before?.();
    const real = fault?.answer && !fault.applied ? null : this.#answer(request, line, url, sent);
    if (fault?.answer === "hang") return;
    if (fault?.answer === "drop") return void request.socket.destroy();

    const { status, body, next, plain } = fault?.answer
      ? refusal(fault.answer, fault.message ?? "Injected fault")
      : real!;
    const named = (key: string, value: unknown) =>
      key === "html_url" && typeof value === "string" ? value.replace(SLUG, own) : value;
    const content =
      status >= 500 ? "<html><h1>Server Error</h1></html>" : plain ? String(body) : JSON.stringify(body, named);
    const etag = request.method === "GET" && status === 200 ? `W/"${Bun.hash(content).toString(16)}"` : null;
    entry.status = etag && request.headers["if-none-match"] === etag ? 304 : status;
    response.writeHead(entry.status, {
      "content-type": status >= 500 ? "text/html" : plain ? "text/plain" : "application/json; charset=utf-8",
      "x-ratelimit-remaining": "4999",
      "x-ratelimit-reset": String(Math.floor(Date.now() / 1000) + 3600),
      ...(etag && { etag }),
      ...(next && entry.status === 200 && { link: `<${next}>; rel="next"` }),
      ...fault?.headers,
    });
    response.end(entry.status === 304 ? undefined : content);
  }

  #answer(request: IncomingMessage, line: string, url: URL, sent: string): Answer {
    if (request.headers.authorization !== "token dummy") return refusal(401, "Bad credentials");
    if (line.includes(" /repos/")) return refusal(404, "Not Found");
    if (this.withheld.some((pattern) => pattern.test(line)))
      return refusal(403, "Resource not accessible by personal access token");
    try {
      if (request.headers.host !== `api.${HOST}`) throw new Error(`wrong host ${request.headers.host}`);
      this.noticePushes();
      const [method, path = ""] = line.split(" ");
      const route = ROUTES.find(([verb, pattern]) => verb === method && pattern.test(path));
      if (!route) throw new Error("no such call");
      const [, pattern, queryKeys, handle] = route;
      const stray = [...url.searchParams.keys()].find((key) => !queryKeys.includes(key));
      if (stray) throw new Error(`unknown parameter ${stray}`);
      const params = pattern.exec(path)!.slice(1).map(decodeURIComponent);
      return handle({ state: this, url, params, body: sent ? JSON.parse(sent) : undefined });
    } catch (error) {
      this.violations.push(`${line}: ${error}`);
      return refusal(422, "Invalid request", String(error));
    }
  }

  #takeFault(line: string) {
    const fault = this.faults.find(({ on }) => on.test(line));
    if (!fault) return undefined;
    fault.times = (fault.times ?? 1) - 1;
    if (fault.times === 0) this.faults.splice(this.faults.indexOf(fault), 1);
    return fault;
  }
}
