import { expect } from "bun:test";
import { GitHub } from "./github/server.ts";
import { HOST, OWNER } from "./github/shapes.ts";
import { type Lab, requireProgram, until } from "./lab.ts";

/** Settings that spare a test the second between writes. */
const UNPACED = { github: { write_gap_seconds: 0 } };

/** A clone of `acme/shop` on the GitHub stand-in, with the lab's gh logged in. A request it does not know fails the test. */
export async function hostedRepo(lab: Lab, files?: Record<string, string>) {
  const { repo, github } = await cloneOf(lab, "shop", files);
  lab.link("gh", requireProgram("gh"));
  lab.home.write(".config/gh/config.yml", `http_unix_socket: ${lab.file("gh.sock")}\n`);
  Object.assign(lab.env, { GH_TOKEN: "dummy", GH_HOST: HOST, GH_TELEMETRY: "false" });
  lab.settings(UNPACED);
  await github.listen(lab.file("gh.sock"));
  lab.defer(() => github.close());
  return { repo, github };
}

/** A clone of another of acme's repositories, on the same server. */
export async function neighbourRepo(lab: Lab, server: GitHub, name: string) {
  const neighbour = await cloneOf(lab, name);
  server.neighbours.set(`${OWNER}/${name}`, neighbour.github);
  return neighbour;
}

async function cloneOf(lab: Lab, name: string, files?: Record<string, string>) {
  const repo = await lab.clone(name, files);
  const url = `http://${HOST}/${OWNER}/${name}.git`;
  const github = new GitHub(lab.file(`${name}-origin.git`), { ...lab.env });
  await lab.git("config", "--global", `url.${github.bare}.insteadOf`, url);
  await repo.git("remote", "set-url", "origin", url);
  lab.defer(() => {
    if (github.violations.length > 0) throw new Error(`GitHub would refuse:\n${github.violations.join("\n")}`);
  });
  return { repo, github };
}

/** The report of `wt land` on one task. */
export async function land(repo: Awaited<ReturnType<Lab["clone"]>>, ...args: string[]) {
  return JSON.parse((await repo.wt("land", ...args, "--json")).stdout)[0];
}

/** Matches a report that gives this reason, among any others. */
export function held(outcome: string, reason: RegExp) {
  return { outcome, reasons: expect.arrayContaining([expect.stringMatching(reason)]) };
}

/** Waits for the daemon's next whole polls, and returns the requests of each. */
export async function polls(github: GitHub, count: number) {
  const from = github.requests.length;
  const isFirstOfPoll = (query: URLSearchParams) => query.get("state") === "all" && !query.has("page");
  const starts = () =>
    github.requests.flatMap(({ query }, index) => (isFirstOfPoll(query) && index >= from ? [index] : []));
  await until(`${count} polls`, () => starts().length > count);
  const marks = starts();
  return marks.slice(0, count).map((start, index) => github.requests.slice(start, marks[index + 1]));
}
