// Keeps to GitHub's limits: one request at a time, a gap between writes, and silence while a rate limit lasts.
import * as v from "valibot";
import { store } from "../platform/store/store.ts";
import { readSettings } from "../settings/settings.ts";
import { GitHubError } from "./failure.ts";
import { exchange, type Request } from "./gh.ts";
import { type ApiReply, rateLimitMs } from "./reply.ts";

let queue: Promise<unknown> = Promise.resolve();
let lastWriteAt = 0;

/** Never waits out a rate limit: it throws, and so does every request of any `wt` process until the limit ends. */
export function pacedExchange(host: string, request: Request): Promise<ApiReply> {
  const reply = queue.then(() => send(host, request));
  queue = reply.catch(() => {});
  return reply;
}

type Limit = { until: string; strikes: number };

async function send(host: string, request: Request): Promise<ApiReply> {
  const limit = store().query<Limit, [string]>("SELECT until, strikes FROM github_limits WHERE host = ?").get(host);
  if (limit && Date.parse(limit.until) > Date.now()) throw limited(limit.until);

  const { timeout_seconds, write_gap_seconds } = githubSettings();
  const isWrite = request.method !== "GET";
  if (isWrite) await Bun.sleep(Math.max(0, lastWriteAt + write_gap_seconds * 1000 - Date.now()));
  const reply = await exchange(host, request, timeout_seconds * 1000).finally(() => {
    if (isWrite) lastWriteAt = Date.now();
  });

  const strikes = limit?.strikes ?? 0;
  const pauseMs = rateLimitMs(reply, strikes, Date.now());
  if (pauseMs !== null) {
    const until = new Date(Date.now() + pauseMs).toISOString();
    store().run("INSERT OR REPLACE INTO github_limits VALUES (?, ?, ?)", [host, until, strikes + 1]);
    throw limited(until);
  }
  // A limit on writes lets reads through, so only a write, or a quiet hour, shows that it has lifted.
  if (limit && (isWrite || Date.now() - Date.parse(limit.until) > 3_600_000)) {
    store().run("DELETE FROM github_limits WHERE host = ?", [host]);
  }
  return reply;
}

function limited(until: string): GitHubError {
  return new GitHubError("rate-limit", `GitHub's rate limit holds until ${until}.`);
}

const Seconds = v.pipe(v.number(), v.minValue(0), v.maxValue(3600));

const Settings = v.object({
  github: v.optional(
    v.strictObject({
      timeout_seconds: v.optional(v.pipe(Seconds, v.gtValue(0)), 30),
      write_gap_seconds: v.optional(Seconds, 1),
    }),
    {},
  ),
});

function githubSettings(): v.InferOutput<typeof Settings>["github"] {
  return readSettings(Settings).github;
}
