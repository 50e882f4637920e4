import { Database } from "bun:sqlite";
import { readFileSync } from "node:fs";
import { say, shellAgent } from "../../support/jobs.ts";
import { Lab, type Place } from "../../support/lab.ts";
import { compare, exec, median, report } from "../measure.ts";

const JOBS = 200;
const AGENTS = ["a", "b", "c", "d"];
const FINISHED = 100_000;
const IDLE_SECONDS = 20;

export default async function (lab: Lab) {
  await using fresh = await home(lab);
  await using otherLab = new Lab();
  await using old = await home(otherLab);
  await fillHistory(old.repo, old.store);

  const [first, second] = [[], []] as [number[], number[]];
  for (let round = 0; round < 61; round++) {
    first.push(await pickUp(fresh));
    second.push(await pickUp(old));
  }
  report("from queued to the agent's first command, --poll 1h, slowest of 61", Math.max(...first), 200, "ms");
  report(`the same, median, with ${FINISHED} finished jobs, against few`, median(second) / median(first), 1.5, "x");
  const list = (repo: Place) => () => exec(repo, ["wt", "job", "list"]);
  const name = `wt job list: ${FINISHED} finished jobs, against 61`;
  await compare({ name, subject: list(old.repo), baseline: list(fresh.repo), target: 1.5 });

  const overheads: number[] = [];
  for (let round = 0; round < 3; round++) overheads.push(((await drain(fresh)) - (await direct(fresh.repo))) / JOBS);
  report(`${JOBS} shell jobs on 4 agents and 4 workers: each, over running it directly`, median(overheads), 15, "ms");

  // The daemon that has just run the last batch.
  const { pid } = await fresh.repo.json("daemon", "status");
  await Bun.sleep(2000);
  const before = cpuSeconds(fresh.repo, pid);
  await Bun.sleep(IDLE_SECONDS * 1000);
  report("idle daemon: share of a core", ((cpuSeconds(fresh.repo, pid) - before) / IDLE_SECONDS) * 100, 1, "%");
  report("idle daemon: resident memory", Number(ps(fresh.repo, pid, "rss")) / 1000, 80, "MB");
}

type Home = Awaited<ReturnType<typeof home>>;

async function home(lab: Lab) {
  const repo = await lab.repo();
  for (const name of AGENTS) await shellAgent(repo, name, say());
  await shellAgent(repo, "probe", `: >${lab.file("started")}; ${say()}`);
  await repo.json("daemon", "start", "--workers", "4", "--poll", "1h");
  const store = new Database(lab.home.file(".local/state/coppice/coppice.db"));
  store.run("PRAGMA busy_timeout = 30000");
  const close = async () => {
    store.close();
    await repo.wt("daemon", "stop");
  };
  return { repo, store, [Symbol.asyncDispose]: close };
}

/** Copies of one real job and its events. */
async function fillHistory(repo: Place, store: Database) {
  await repo.json("agent", "ask", "a", "Well?");
  const names = store.query("SELECT name FROM pragma_table_info('jobs')").values().flat();
  const fresh = { number: "n", id: "'job-' || n", root_job_id: "'job-' || n", followed_up: "1" };
  store.run(`WITH RECURSIVE numbers(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${FINISHED})
    INSERT INTO jobs SELECT ${names.map((name) => fresh[name as string] ?? `"${name}"`)} FROM numbers, jobs WHERE number = 1`);
  store.run(`INSERT INTO events (job, at, repo, type, message)
    SELECT number, at, events.repo, type, message FROM jobs, events WHERE number > 1 AND job = 1`);
}

async function pickUp({ repo, store }: Home) {
  await Bun.sleep(Math.random() * 50);
  const { created_at } = await repo.json("agent", "ask", "probe", "Well?", "--background");
  await finished(store);
  return Bun.file(repo.lab.file("started")).lastModified - Date.parse(created_at);
}

async function finished(store: Database) {
  while (store.query("SELECT 1 FROM jobs WHERE finished_at IS NULL").get()) await Bun.sleep(10);
}

/** From starting a daemon until it has emptied a full queue. */
async function drain({ repo, store }: Home) {
  await repo.json("daemon", "stop");
  for (let n = 0; n < JOBS; n += AGENTS.length) {
    await Promise.all(AGENTS.map((name) => repo.json("agent", "ask", name, "Well?", "--background")));
  }
  const start = performance.now();
  await repo.json("daemon", "start", "--workers", "4");
  await finished(store);
  const took = performance.now() - start;
  if (store.query("SELECT 1 FROM jobs WHERE state != 'succeeded'").get()) throw new Error("A job did not succeed");
  return took;
}

async function direct(repo: Place) {
  const start = performance.now();
  const worker = async () => {
    for (let n = 0; n < JOBS / 4; n++) await repo.ok(["/bin/sh", "-c", say()], { input: "Well?" });
  };
  await Promise.all(AGENTS.map(worker));
  return performance.now() - start;
}

const ps = (place: Place, pid: number, column: string) =>
  exec(place, ["ps", "-o", `${column}=`, "-p", String(pid)]).stdout.toString();

/** Linux's ps gives whole seconds only. */
function cpuSeconds(place: Place, pid: number) {
  if (process.platform !== "linux")
    return ps(place, pid, "time")
      .split(":")
      .reduce((sum, part) => sum * 60 + Number(part), 0);
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]!.split(" ").slice(11, 13);
  return (Number(user) + Number(system)) / 100;
}
