import { expect, test } from "bun:test";
import { renameSync } from "node:fs";
import { Cmux } from "../../support/cmux/app.ts";
import { inLab } from "../../support/in-lab.ts";
import { Lab, type Place, until } from "../../support/lab.ts";

const keyOf = (repo: Place, name: string) => ({
  host: null,
  repo: { slug: "my--shop--1-", root: repo.path },
  name,
  path: repo.file(".worktrees", name),
});
const find = (lab: Lab, key) =>
  inLab(lab, "rows/choose.ts", async ({ searchRows }, key) => (await searchRows(key)).row, key);
const rename = (lab: Lab, ...values) =>
  inLab(lab, "rows/choose.ts", ({ rowsOf }, row, from, to) => rowsOf(row).rename(row, from, to), ...values);

async function setUp(lab: Lab) {
  const repo = await lab.repo("my $shop #1;");
  const { row } = await repo.json("new", "old", "-a", "none");
  return { row, from: keyOf(repo, "old"), to: keyOf(repo, "new") };
}

test("a renamed tmux row keeps its panes, and opens new windows in the new folder", async () => {
  await using lab = new Lab();
  const { row, from, to } = await setUp(lab);
  await lab.tmux("new-window", "-t", `=${row.id}:`, "-n", "mine");
  const panes = () => lab.tmux("list-panes", "-a", "-F", "#{pane_pid} #{window_width} #{session_attached}");
  const before = await panes();
  renameSync(from.path, to.path);

  // From inside the row, as when a person renames the task that they are in.
  lab.env.TMUX = await lab.tmux("display-message", "-p", "#{socket_path},#{pid},0");
  lab.env.TMUX_PANE = "%0";
  const renamed = await rename(lab, row, from, to);
  expect(renamed).toEqual({ kind: "tmux", id: "wt-my--shop--1--new" });
  expect([await find(lab, to), await find(lab, from)]).toEqual([renamed, null]);
  expect(await rename(lab, renamed, from, to)).toEqual(renamed);
  expect(await panes()).toBe(before);
  expect(await lab.tmux("list-windows", "-F", "#{window_name}")).toBe("new\nmine");

  // A command with no client of its own starts where the person's key binding would.
  await lab.tmux("run-shell", "-b", "-C", "-t", `=${renamed.id}:`, `new-window 'pwd > ${lab.file("opened")}'`);
  expect(await until("the new window", () => lab.exists("opened") && lab.read("opened"))).toBe(`${to.path}\n`);
});

test("a renamed tmux row leaves a namesake's session alone", async () => {
  await using lab = new Lab();
  const { row, from, to } = await setUp(lab);
  await lab.tmux("new-session", "-d", "-s", "wt-my--shop--1--new");
  const renamed = await rename(lab, row, from, to);
  expect(renamed.id).toMatch(/^wt-my--shop--1--new-[0-9a-f]+$/);
  expect(await find(lab, to)).toEqual(renamed);
});

test("a renamed cmux row is the same workspace", async () => {
  await using lab = new Lab();
  const cmux = new Cmux(lab);
  const { row, from, to } = await setUp(lab);
  await cmux.edit(row.id, { title: "my--shop--1-:old", description: "" });
  expect(await rename(lab, row, from, to)).toEqual(row);
  expect([await find(lab, to), await find(lab, from)]).toEqual([row, null]);
  expect(cmux.state.selected).toBe(cmux.home);
});

test.each(["tmux", "cmux"])("text pasted into a %s row stays text, and waits for Enter", async (kind) => {
  await using lab = new Lab();
  if (kind === "cmux") new Cmux(lab);
  const { row, from } = await setUp(lab);
  const terminal = kind === "tmux" ? { kind, id: "%0" } : row;
  const io = (verb: string, value?: string) =>
    inLab(
      lab,
      "rows/terminal.ts",
      ({ ioOf }, terminal, verb, value) => ioOf(terminal)[verb](value),
      terminal,
      verb,
      value,
    );
  await until("a prompt", async () => /[$#]\s*$/.test((await io("capture")).text));
  await io("paste", "printf %s '#{pane_id} \\n' > said;");
  await until("the text", async () => (await io("capture")).text.includes("said;"));
  const task = lab.at(from.path);
  expect(task.exists("said")).toBe(false);
  await io("press", "enter");
  expect(await until("the file", () => task.exists("said") && task.read("said"))).toBe("#{pane_id} \\n");
});
