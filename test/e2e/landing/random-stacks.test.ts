// Random trees of tasks against a model that knows only whose change each file is. ROUNDS=40 tries more seeds.
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Lab, type Place } from "../../support/lab.ts";

type Files = Record<string, string>;
/** `parent` is null on main. */
type Node = { name: string; place: Place; parent: Node | null; commits: Files[] };

const STEPS = 24;
const FIRST = Number(process.env.SEED ?? 2);
const seeds = Array.from({ length: Number(process.env.ROUNDS ?? 1) }, (_, n) => FIRST + n);

test.each(seeds)(
  "after each restack every task holds exactly its own changes on its parent (seed %d)",
  async (seed) => {
    await using lab = new Lab();
    const repo = await lab.repo("shop", { start: "start\n" });
    const dice = await fc.sample(fc.noBias(fc.nat(1 << 20)), { seed, numRuns: STEPS * 8 });
    const pick = <T>(items: T[]) => items[dice.pop()! % items.length]!;
    const main: Files = { start: "start\n" };
    const tasks = new Set<Node>();
    const story: string[] = [];
    let count = 0;

    const branchOf = (task: Node | null) => (task ? `wt/${task.name}` : "main");
    const lineOf = (task: Node | null): Node[] => (task ? [...lineOf(task.parent), task] : []);
    const own = (task: Node): Files => Object.assign({}, ...task.commits);
    const wt = async (...args: string[]) => {
      story.push(`wt ${args.join(" ")}`);
      const { code, stdout, stderr } = await repo.wt(...args, "--json");
      if (code !== 0) throw new Error([...story, stdout, stderr].join("\n"));
      return JSON.parse(stdout);
    };
    const fresh = (owner: string): Files => ({ [`${owner}-${++count}`]: `${owner} wrote ${count}\n` });
    const commit = async (task: Node) => {
      task.commits.push(fresh(task.name));
      await task.place.commit(task.commits.at(-1)!, `Change ${count}`);
    };
    const add = async (parent: Node | null) => {
      const name = `t${++count}`;
      story.push(`new ${name} on ${branchOf(parent)}`);
      const task = { name, parent, commits: [], place: await repo.task(name, "--base", parent?.name ?? "main") };
      tasks.add(task);
      for (let left = pick([0, 1, 2, 2]); left > 0; left--) await commit(task);
      return task;
    };
    const forget = (task: Node) => {
      tasks.delete(task);
      for (const other of tasks) if (other.parent === task) other.parent = task.parent;
    };
    const landed = (task: Node, method: string) => {
      if (task.parent) task.parent.commits.push(...(method === "squash" ? [own(task)] : task.commits));
      else Object.assign(main, own(task));
      forget(task);
    };
    const filesAt = async (branch: string) => {
      const lines = (await repo.git("grep", "-e", "", branch)).split("\n").map((line) => line.split(":"));
      return Object.fromEntries(lines.map(([, file, text]) => [file, `${text}\n`]));
    };
    const restack = async (around?: Node) => {
      await wt("sync", ...(around ? [around.name, "--stack"] : ["--all"]));
      const listed = await repo.json("list");
      for (const task of [...tasks].filter((each) => !around || lineOf(each)[0] === lineOf(around)[0])) {
        const range = `${branchOf(task.parent)}...${branchOf(task)}`;
        expect({
          story,
          name: task.name,
          parent: listed.find(({ name }) => name === task.name).parent,
          counts: await repo.git("rev-list", "--left-right", "--count", range),
          files: await filesAt(branchOf(task)),
        }).toEqual({
          story,
          name: task.name,
          parent: task.parent?.name ?? null,
          counts: `0\t${task.commits.length}`,
          files: Object.assign({}, main, ...lineOf(task).map(own)),
        });
      }
      expect({ story, main: await filesAt("main") }).toEqual({ story, main });
    };

    /** Each is given a task that has a commit. */
    const moves: Record<string, (task: Node) => Promise<unknown>> = {
      commit,
      add: (task) => add(pick([task, task, null])),
      async amend(task) {
        const last = task.commits.at(-1)!;
        for (const file of Object.keys(last)) {
          last[file] = `amended ${++count}\n`;
          task.place.write(file, last[file]);
        }
        await task.place.git("commit", "-qa", "--amend", "--no-edit");
      },
      async drop(task) {
        task.commits.pop();
        await task.place.git("reset", "-q", "--hard", "HEAD~");
      },
      async "rebase by hand"(task) {
        await task.place.git("rebase", "-q", "--onto", branchOf(task.parent), `HEAD~${task.commits.length}`);
      },
      async "commit on main"() {
        await repo.commit(Object.assign(main, fresh("main")));
      },
      async move(task) {
        task.parent = pick([null, ...[...tasks].filter((other) => !lineOf(other).includes(task))]);
        await wt("set", task.name, "--base", task.parent?.name ?? "main");
      },
      async land(task) {
        const method = pick(["squash", "rebase", ...(task.parent ? [] : ["merge"])]);
        await wt("land", task.name, "--method", method);
        landed(task, method);
      },
      async "land its stack"(task) {
        const stack = [...tasks].filter((other) => lineOf(task).includes(other) || lineOf(other).includes(task));
        const before = await repo.git("rev-parse", "main");
        await wt("land", task.name, "--stack");
        const full = stack.filter(({ commits }) => commits.length > 0);
        expect([story, await repo.git("rev-list", "--count", `${before}..main`)]).toEqual([story, `${full.length}`]);
        for (const each of full) Object.assign(main, own(each));
        for (const each of full) forget(each);
        // An empty task stays, and those on top of it have gone round it.
        const listed = await repo.json("list");
        for (const each of [...tasks].filter(({ parent }) => parent && stack.includes(parent)))
          if (listed.find(({ name }) => name === each.name).parent === null) each.parent = null;
      },
      async "squash by hand"(task) {
        if (task.parent) return;
        await restack(task);
        await repo.git("merge", "--squash", branchOf(task));
        await repo.commit({});
        landed(task, "squash");
        expect(await wt("sync", task.name, "--stack")).toContainEqual(
          expect.objectContaining({ name: task.name, outcome: "landed" }),
        );
        await wt("rm", task.name);
      },
      async discard(task) {
        await wt("rm", task.name, "--discard-commits");
        forget(task);
      },
      restack: (task) => restack(pick([task, undefined])),
    };
    const names = [...Object.keys(moves), "amend", "amend", "drop", "land", "restack", "restack"];
    for (let step = 0; step < STEPS; step++) {
      const begun = [...tasks].filter(({ commits }) => commits.length > 0);
      if (begun.length < 4) await add(pick([null, ...tasks, ...[...tasks].slice(-1)]));
      else {
        const [name, task] = [pick(names), pick(begun)];
        story.push(`${name}: ${task.name}`);
        await moves[name]!(task);
      }
    }
    await restack();
  },
  120_000,
);
