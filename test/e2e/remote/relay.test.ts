import { expect, test } from "bun:test";
import { join } from "node:path";
import { relayRule } from "../../../src/rows/cmux/config.ts";
import { Cmux } from "../../support/cmux/app.ts";
import { DIST, Lab, until } from "../../support/lab.ts";
import { confineSsh, freePort } from "../../support/sshd.ts";
import { addHost, recordEditor, sessionsOf, shopOnVm } from "./fixtures.ts";

const LOG = ".local/state/coppice/logs/cmux-hook.log";
const onHost = (destination: string, backend = "cmux-tui") => ({ remote: { destination, backend, terminal: "" } });

test("from its cmux row a VM opens VS Code, gets a row for a new task, reports status and closes the row", async () => {
  await using lab = new Lab();
  const { repo, vm, there } = await shopOnVm(lab);
  const cmux = new Cmux(lab);
  cmux.reach(vm);
  const editor = recordEditor(lab);
  lab.home.write(
    ".cmuxterm/automations.json",
    JSON.stringify({ version: 1, rules: [relayRule(join(DIST, "cmux-hook"))] }),
  );
  vm.home.write(
    ".local/share/cmux-tui/bin/cmux-tui-hook",
    `#!/bin/sh\necho "$CMUX_TUI_TERMINAL_ID $* $(cat)" >${vm.file("status")}\n`,
    0o755,
  );
  const attached = (name: string) =>
    until(`${name} to be attached`, async () => (await sessionsOf(vm)).includes(`wt-shop-${name}:1`));

  const first = (await repo.json("-H", "vm", "new", "fix", "-a", "none")).row;
  expect(cmux.rows("fix")).toMatchObject([{ description: "@vm · shop", remote: { destination: "vm" } }]);
  await attached("fix");
  expect((await repo.json("-H", "vm", "attach", "fix")).row.id).toBe(first.id);

  // The new row has another address, and the pane still holds the old one.
  await vm.dropConnections();
  await cmux.shows(first.id, /closed/);
  await until("the session to be left", async () => (await sessionsOf(vm)).includes("wt-shop-fix:0"));
  const { id } = (await repo.json("-H", "vm", "attach", "fix")).row;
  expect(cmux.rows("fix").map((row) => row.id)).toEqual([id]);
  await attached("fix");

  cmux.type(id, 'wt open; echo {} | "$CMUX_TUI_HOOK" claude Stop; wt new other -a none; echo "all $((1 + 1))"\r');
  await cmux.shows(id, "all 2");
  expect(cmux.screen(id)).toContain("wt -H vm open fix -r");
  expect(vm.read("status")).toBe(`${cmux.rows("fix")[0]!.remote!.terminal} claude Stop {}\n`);
  await until("both requests to be dismissed", () => cmux.state.notifications.length === 0);
  expect(await editor.opened()).toEqual([`--folder-uri vscode-remote://ssh-remote+vm${there.path}/.worktrees/fix/`]);
  await attached("other");
  expect(cmux.state.selected).toBe(cmux.home);

  cmux.type(id, "wt attach other\r");
  await until("its row to be selected", () => cmux.state.selected === cmux.rows("other")[0]!.id);
  expect(await sessionsOf(vm)).toEqual(["wt-shop-fix:1", "wt-shop-other:1"]);

  there.write(".worktrees/other/draft.txt", "x");
  await lab.json("list", "--hosts");
  expect(cmux.rows("other")).toMatchObject([{ pills: { wt: { value: "1 dirty" } } }]);

  const close = { host: "vm", repo: there.path, task: "fix" };
  await lab.ok(["cmux-hook", "--event"], { env: await cmux.post(id, "wt-close", close) });
  expect(lab.home.read(LOG)).toContain("not known to be removed");
  expect(cmux.rows("fix")).toHaveLength(1);

  cmux.type(id, `cd ${there.path} && wt rm fix\r`);
  await until("its session to end", async () => (await sessionsOf(vm)).length === 1);
  expect(cmux.calls).toContain(`workspace close ${id} --force`);
  await repo.json("-H", "vm", "rm", "other", "--force");
  expect([cmux.state.workspaces.length, await sessionsOf(vm)]).toEqual([1, []]);

  await cmux.fail("tagging-fails");
  const untagged = await repo.wt("-H", "vm", "new", "third", "-a", "none");
  expect(untagged).toMatchObject({ code: 0, stderr: expect.stringContaining("The row is in tmux") });
  expect(cmux.rows("third")).toEqual([]);
});

test("cmux-hook acts only on a request that passes every check, and keeps the others' notifications", async () => {
  await using lab = new Lab();
  confineSsh(lab);
  const cmux = new Cmux(lab);
  const editor = recordEditor(lab);
  for (const alias of ["vm", "other"]) addHost(lab, alias, freePort());
  const task = { title: "fix", description: "@vm · shop" };
  const [local, vm] = [await cmux.addRow({}), await cmux.addRow({ ...task, ...onHost("vm") })];
  const fire = async (env: Record<string, string | undefined>) => {
    lab.home.write(LOG, "");
    expect(await lab.run(["cmux-hook", "--event"], { env })).toEqual({ code: 0, stdout: "", stderr: "" });
    return lab.home.read(LOG);
  };
  const open = { host: "vm", path: "/home/u/my shop#2", request_id: "0", extra: "ignored" };
  const request = { host: "vm", repo: "/home/u/shop", task: "fix" };

  for (const event of [
    undefined,
    "{",
    '{"name":"workspace.created"}',
    '{"name":"notification.created","workspace_id":"1"}',
  ]) {
    expect(await fire({ CMUX_AUTOMATION_EVENT_JSON: event })).toBe("");
  }
  expect(cmux.calls).toEqual([]);
  expect(await fire(await cmux.post(vm.id, "Claude Code", "Finished"))).toBe("");
  expect(cmux.calls).toEqual(["--json list-notifications"]);

  expect(await fire(await cmux.post(local.id, "wt-open", open))).toBe("");
  const { CMUX_AUTOMATION_EVENT_JSON: event } = await cmux.post(local.id, "wt-open", open);
  expect(await fire({ CMUX_AUTOMATION_EVENT_JSON: event.replace(local.id.toLowerCase(), vm.id) })).toBe("");
  expect(await fire(await cmux.post(vm.id, "wt-open", { ...open, host: "other" }))).toContain(
    "names other but came from vm",
  );
  expect(await fire(await cmux.post(vm.id, "wt-close", request))).toContain("Could not reach vm");
  await cmux.fail("listing-fails");
  expect(await fire(await cmux.post(vm.id, "wt-attach", { ...request, task: "new" }))).toContain("not ready");
  await cmux.fail();
  expect([editor.calls(), cmux.state.workspaces.length, cmux.state.notifications.length]).toEqual([[], 3, 6]);

  expect(await fire(await cmux.post(vm.id, "wt-open", open))).toBe("");
  expect(await editor.opened()).toEqual(["--folder-uri vscode-remote://ssh-remote+vm/home/u/my shop%232/"]);
  const twice = [
    await cmux.post(vm.id, "wt-attach", { ...request, task: "new" }),
    await cmux.post(vm.id, "wt-attach", { ...request, task: "new" }),
  ];
  expect(await Promise.all(twice.map(fire))).toEqual(["", ""]);
  expect([cmux.rows("new").length, cmux.state.notifications.length]).toEqual([1, 6]);
});
