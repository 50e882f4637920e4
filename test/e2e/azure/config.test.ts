import { expect, test } from "bun:test";
import { lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { basename } from "node:path";
import { Azure, instance } from "../../support/azure/cloud.ts";
import { resolved, shellToolBlock } from "../../support/azure/ssh-config.ts";
import { Lab } from "../../support/lab.ts";
import { makeKey } from "../../support/sshd.ts";

/** `add` writes a stopped instance's block and connects to nothing. */
async function stoppedInstances(lab: Lab, ...names: string[]) {
  const azure = new Azure(lab);
  const key = await makeKey(lab, "home/.ssh/id_azure");
  azure.workspace(
    "research",
    names.map((name) => instance(name, { key, state: "Stopped" })),
  );
  return azure;
}

test("a linked config keeps its link, mode, bytes and other hosts, through adds that race", async () => {
  await using lab = new Lab();
  const names = ["one", "two", "three"];
  const azure = await stoppedInstances(lab, ...names);
  const included = lab.write("work", "Host office\n  Port 2200\n");
  const original = Buffer.from(`# café\r\nForwardAgent yes\r\nInclude ${included}\r\nHost *\r\n  User me`, "latin1");
  const real = lab.write("dotfiles/ssh", original, 0o640);
  const config = lab.home.file(".ssh/config");
  symlinkSync(real, config);
  const before = await resolved(lab, config, ["office", "anything"]);

  const first = await azure.run("add", "one", "--json");
  expect(first).toMatchObject({ code: 1, stderr: expect.stringContaining("one is Stopped.\nStart it") });
  expect(JSON.parse(first.stdout)).toMatchObject({ change: "wrote", login: null });
  await Promise.all(["two", "three"].map((name) => lab.run(["azml-ssh-host", "add", name])));
  expect(await resolved(lab, config, ["office", "anything"])).toEqual(before);
  for (const options of await resolved(lab, config, names)) {
    expect(options).toContain("user azureuser\nhostname 127.0.0.1\nport 50000\n");
  }

  const { ino } = statSync(real);
  expect((await azure.run("add", "one")).stdout).toStartWith("unchanged: Host one");
  expect(statSync(real).ino).toBe(ino);

  const calls = azure.calls.length;
  await Promise.all(names.map((name) => lab.ok(["azml-ssh-host", "rm", name])));
  expect(azure.calls).toHaveLength(calls);
  expect(readFileSync(real)).toEqual(original);
  expect(lstatSync(config).isSymbolicLink()).toBe(true);
  expect(statSync(real).mode & 0o777).toBe(0o640);
});

test("a block from the shell tool is refreshed, freeing the options it had captured, and removed", async () => {
  await using lab = new Lab();
  const azure = await stoppedInstances(lab, "ci");
  const config = lab.write("my config", `${shellToolBlock("ci")}\nForwardAgent yes\n`);
  expect((await resolved(lab, config, ["web"]))[0]).toContain("forwardagent no");
  expect((await azure.run("-F", config, "add", "ci")).stdout).toStartWith("updated Host ci");
  expect((await resolved(lab, config, ["web"]))[0]).toContain("forwardagent yes");

  lab.write(config, `User me\n${lab.read(config)}`);
  expect((await azure.run("add", "ci", "-F", config)).stderr).toContain("send ci to me@127.0.0.1:50000");

  const removed = JSON.parse((await azure.run(`-F${config}`, "rm", "ci", "--json")).stdout);
  expect(removed).toEqual({ name: "ci", address: "127.0.0.1", port: 50_000, config, backup: expect.any(String) });
  expect(lab.read(config)).toBe("User me\nForwardAgent yes\n");
  expect(await azure.run("rm", "ci", "-F", config)).toMatchObject({ code: 1, stdout: "" });
});

test("a config that cannot be edited safely is refused before Azure is asked", async () => {
  await using lab = new Lab();
  const azure = await stoppedInstances(lab, "ci");
  lab.home.write(".ssh/conf.d/work", "\nhost=web ci\n");
  const texts: [string, number, string][] = [
    ["Host web ci\n  User me\n", 3, "already names ci, on line 1"],
    ["Match originalhost ci\n", 3, "already names ci"],
    ["Include conf.d/*\n", 3, "~/.ssh/conf.d/work already names ci, on line 2"],
    ["# >>> azml-ssh-host ci\nHost web\n", 3, "has no partner"],
    ["\uFEFFHost web\n", 1, "byte-order mark"],
    ["Hots web\n", 1, "line 1: Bad configuration option"],
  ];
  for (const [text, code, cause] of texts) {
    lab.home.write(".ssh/config", text);
    expect(await azure.run("add", "ci")).toMatchObject({ code, stderr: expect.stringContaining(cause) });
    expect(lab.home.read(".ssh/config")).toBe(text);
  }
  mkdirSync(lab.file("folder"));
  symlinkSync("nowhere", lab.file("dangling"));
  symlinkSync("loop", lab.file("loop"));
  for (const [file, cause] of Object.entries({ folder: "not a regular file", dangling: "no file", loop: "no file" })) {
    expect(await azure.run("add", "ci", "-F", file)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  }
  expect(await azure.run("add", "ci\nHost *")).toMatchObject({ code: 2 });
  expect(azure.calls).toEqual([]);
});

test("of the backups, the first and the ten newest stay", async () => {
  await using lab = new Lab();
  const azure = await stoppedInstances(lab, "one");
  const backups = lab.home.at(".local/state/coppice/ssh-config-backups");
  const earlier = Array.from({ length: 14 }, (_, day) => `config.2020-01-${10 + day}T000000.000Z`);
  const others = ["config.mine", "config.work.2020-01-11T000000.000Z"];
  for (const name of [...earlier, ...others]) backups.write(name, "");
  lab.home.write(".ssh/config", "Host mine\n");
  const { backup } = JSON.parse((await azure.run("add", "one", "--json")).stdout);
  expect(readdirSync(backups.path).sort()).toEqual([earlier[0], ...earlier.slice(-9), basename(backup), ...others]);
});
