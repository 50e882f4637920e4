import { expect, test } from "bun:test";
import { parse } from "jsonc-parser";
import { Cmux } from "../../support/cmux/app.ts";
import { Lab, until } from "../../support/lab.ts";
import { confineSsh, freePort } from "../../support/sshd.ts";
import { addHost, recordEditor } from "../remote/fixtures.ts";

const SETTINGS = ".config/cmux/cmux.json";
const RULES = ".cmuxterm/automations.json";
const MINE = `\uFEFF// My cmux\r
{\r
  "schemaVersion": 1,\r
  "actions": {\r
    /* keep this */ "deploy": { "type": "command", "command": "make", "shortcut": "Ctrl+Cmd+Alt+D" },\r
  },\r
}\r
`;

test("the installer merges the relay rule and the hotkeys, which work, and takes only them out again", async () => {
  await using lab = new Lab();
  lab.env.HOME = lab.at("Dev's home").path;
  Object.assign(lab, { home: lab.at("Dev's home") });
  confineSsh(lab);
  addHost(lab, "vm", freePort());
  const cmux = new Cmux(lab);
  const editor = recordEditor(lab);
  const theirs = { id: "mine", when: { event: "workspace.created" } };
  lab.home.write(SETTINGS, MINE);
  lab.home.write(RULES, JSON.stringify({ version: 1, rules: [theirs] }));
  const wt = (...args: string[]) => lab.run([lab.home.file(".local/bin/wt"), ...args]);
  const rules = () => JSON.parse(lab.home.read(RULES)).rules;

  await lab.json("install");
  expect(lab.home.read(SETTINGS)).toBe(MINE);
  const limit = { interval_seconds: 0.001, maximum: 1024 };
  expect(rules()).toMatchObject([theirs, { id: "wt-native-relay", rate_limit: limit }]);
  expect(cmux.calls).toContain("automation reload");

  const row = await cmux.addRow({ remote: { destination: "vm", backend: "cmux-tui", terminal: "" } });
  const body = JSON.stringify({ host: "vm", path: "/srv/shop" });
  await lab.ok(["cmux", "notify", "--title", "wt-open", "--body", body, "--workspace", row.id]);
  await until("the request to be dismissed", () => cmux.state.notifications.length === 0);
  expect(await editor.opened()).toEqual(["--folder-uri vscode-remote://ssh-remote+vm/srv/shop/"]);

  lab.home.write(RULES, JSON.stringify({ version: 1, rules: [theirs, { ...rules()[1], enabled: false }] }));
  expect((await wt("install", "--with-cmux-config", "--refresh-config")).code).toBe(0);
  expect(rules()).toMatchObject([theirs, { enabled: false }]);
  expect((await wt("doctor")).stdout).toMatch(/warning +cmux relay +its rule is switched off/);

  const merged = lab.home.read(SETTINGS);
  for (const comment of ["// My cmux", "/* keep this */"]) expect(merged).toContain(comment);
  const { actions } = parse(merged.slice(1));
  expect(Object.entries<any>(actions).map(([id, { shortcut }]) => [id, shortcut])).toEqual([
    ["deploy", "Ctrl+Cmd+Alt+D"],
    ["wt-task", "cmd+ctrl+alt+t"],
    ["wt-driver", undefined],
    ["wt-new", "cmd+ctrl+alt+n"],
  ]);
  const { command } = actions["wt-task"].workspace.layout.pane.surfaces[0];
  expect((await lab.run(["sh", "-c", command])).stderr).toContain("wt task asks questions");

  expect((await wt("uninstall")).code).toBe(0);
  expect([lab.home.read(SETTINGS), rules()]).toEqual([MINE, [theirs]]);
});
