// Random sequences of commands, with few names so that they are reused, against a model of what must be so.

import { expect, test } from "bun:test";
import { renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as fc from "fast-check";
import { Lab, type Place } from "../../support/lab.ts";
import { IS_WHOLE } from "../../support/short-form.ts";

/** `pending` are its files that main lacks, and `landed` says that it has had some landed. */
type ModelTask = { id: string; path: string; scope: string; pending: string[]; strays: boolean; landed: boolean };
type Model = {
  live: Map<string, ModelTask>;
  kept: [string, ModelTask][];
  main: string[];
  lastRemoved: Map<string, ModelTask>;
  count: number;
};
type Real = { repo: Place };

const name = fc.constantFrom("a", "b", "c");
const ran = new Set<string>();

/** After every step, wt must agree with the model about every task and about main. */
function step(label: string, act: (model: Model, real: Real) => Promise<void>, check = (_: Model) => true) {
  return {
    check,
    toString: () => label,
    async run(model: Model, real: Real) {
      await act(model, real);
      ran.add(label.split(" ")[0]);
      const expected = [...model.live].sort(([a], [b]) => a.localeCompare(b));
      expect(await real.repo.json("list")).toMatchObject(
        expected.map(([name, task]) => ({
          name,
          id: task.id,
          path: task.path,
          missing: false,
          status: statusOf(task),
        })),
      );
      expect((await real.repo.git("ls-tree", "-r", "--name-only", "main")).split("\n")).toEqual(model.main.toSorted());
    },
  };
}

function statusOf({ pending, strays, landed }: ModelTask) {
  if (pending.length > 0) return strays ? "blocked" : "ready";
  return landed ? "landed" : "idle";
}

function remove(model: Model, name: string) {
  model.kept.unshift([name, model.live.get(name)!]);
  model.lastRemoved.set(name, model.live.get(name)!);
  model.live.delete(name);
}

const has = (name: string) => (model: Model) => model.live.has(name);
const code = async ({ repo }: Real, ...args: string[]) => (await repo.wt(...args)).code;
const isFree = (model: Model, path: string) => ![...model.live.values()].some((task) => task.path === path);

const create = name.map((name) =>
  step(`new ${name}`, async (model, real) => {
    const [scope, path] = [`area-${model.count++}`, real.repo.file(".worktrees", name)];
    const { code, stdout } = await real.repo.wt("new", name, "--no-row", "--allow", scope, "--json");
    expect(code).toBe(model.live.has(name) || !isFree(model, path) ? 1 : 0);
    if (code === 0)
      model.live.set(name, { id: JSON.parse(stdout).id, path, scope, pending: [], strays: false, landed: false });
  }),
);

const commit = fc.tuple(name, fc.nat(5)).map(([name, dice]) =>
  step(
    `commit ${name} ${dice}`,
    async (model, { repo }) => {
      const task = model.live.get(name)!;
      const file = `${dice === 5 ? "outside" : task.scope}/${model.count++}`;
      await repo.at(task.path).commit({ [file]: file });
      task.pending.push(file);
      task.strays ||= dice === 5;
    },
    has(name),
  ),
);

const land = fc.tuple(name, fc.boolean()).map(([name, keep]) =>
  step(
    `land ${name} ${keep}`,
    async (model, real) => {
      const task = model.live.get(name);
      const result = await code(real, "land", name, `--keep=${keep}`);
      if (!task) {
        const last = model.lastRemoved.get(name);
        return expect(result).toBe(last?.landed && last.pending.length === 0 ? 0 : 1);
      }
      expect(result).toBe(task.strays ? 3 : 0);
      if (task.strays || task.pending.length === 0) return;
      model.main.push(...task.pending.splice(0));
      task.landed = true;
      if (!keep) remove(model, name);
    },
    (model) => !model.live.has(name) || statusOf(model.live.get(name)!) !== "landed",
  ),
);

const sync = name.map((name) =>
  step(`sync ${name}`, async (_, real) => expect(await code(real, "sync", name)).toBe(0), has(name)),
);

const rm = fc.tuple(name, fc.boolean()).map(([name, force]) =>
  step(
    `rm ${name} ${force}`,
    async (model, real) => {
      const goes = force || model.live.get(name)!.pending.length === 0;
      expect(await code(real, "rm", name, `--force=${force}`)).toBe(goes ? 0 : 3);
      if (goes) remove(model, name);
    },
    has(name),
  ),
);

const restore = fc.tuple(name, name).map(([name, as]) =>
  step(
    `restore ${name} ${as}`,
    async (model, real) => {
      const index = model.kept.findIndex(([kept]) => kept === name);
      const task = model.kept[index][1];
      const path = as === name ? task.path : join(dirname(task.path), as);
      const fits = !model.live.has(as) && isFree(model, path);
      expect(await code(real, "restore", name, "--as", as)).toBe(fits ? 0 : 3);
      if (!fits) return;
      model.kept.splice(index, 1);
      model.live.set(as, Object.assign(task, { path }));
      model.lastRemoved = new Map(model.kept.toReversed());
    },
    (model) => model.kept.some(([kept]) => kept === name),
  ),
);

const prune = fc.constant(
  step("prune", async (model, { repo }) => {
    await repo.json("prune");
    for (const [name, task] of [...model.live].sort(([a], [b]) => a.localeCompare(b)))
      if (statusOf(task) === "landed") remove(model, name);
  }),
);

const rename = fc.tuple(name, name).map(([name, to]) =>
  step(
    `rename ${name} ${to}`,
    async (model, real) => {
      const task = model.live.get(name)!;
      const path = join(dirname(task.path), to);
      const fits = !model.live.has(to) && (path === task.path || isFree(model, path));
      expect(await code(real, "set", name, "--name", to)).toBe(fits ? 0 : 3);
      if (!fits) return;
      model.live.delete(name);
      model.live.set(to, Object.assign(task, { path }));
    },
    (model) => name !== to && model.live.has(name),
  ),
);

const move = fc.tuple(name, name, fc.boolean()).map(([name, to, withGit]) =>
  step(
    `move ${name} ${to} ${withGit}`,
    async (model, { repo }) => {
      const task = model.live.get(name)!;
      const path = join(
        dirname(task.path),
        isFree(model, join(dirname(task.path), to)) ? to : `moved-${model.count++}`,
      );
      if (withGit) await repo.git("worktree", "move", task.path, path);
      else renameSync(task.path, path);
      task.path = path;
    },
    has(name),
  ),
);

const relocate = fc.constant(
  step("relocate", async (model, real) => {
    const repo = real.repo.lab.at(`shop-${model.count++}`);
    renameSync(real.repo.path, repo.path);
    real.repo = repo;
    for (const [, task] of [...model.live, ...model.kept]) task.path = repo.file(".worktrees", basename(task.path));
  }),
);

test("tasks behave as a simple model says, whatever is done to them in whatever order", async () => {
  const commands = fc.commands(
    [create, create, commit, commit, commit, land, land, sync, rm, restore, restore, prune, rename, move, relocate],
    { maxCommands: 90, size: "max" },
  );
  await fc.assert(
    fc.asyncProperty(commands, async (sequence) => {
      await using lab = new Lab();
      const real = { repo: await lab.repo() };
      const model = { live: new Map(), kept: [], main: ["README.md"], lastRemoved: new Map(), count: 0 };
      await fc.asyncModelRun(() => ({ model, real }), sequence);
    }),
    { seed: 14, numRuns: IS_WHOLE ? 8 : 3, endOnFailure: true },
  );
  expect([...ran].sort()).toEqual([
    "commit",
    "land",
    "move",
    "new",
    "prune",
    "relocate",
    "rename",
    "restore",
    "rm",
    "sync",
  ]);
}, 300_000);
