import { expect, test } from "bun:test";
import { chmodSync, rmSync, statSync } from "node:fs";
import { Azure, cluster, instance, OTHER_SUBSCRIPTION, SUBSCRIPTION } from "../../support/azure/cloud.ts";
import { Lab } from "../../support/lab.ts";
import { freePort, makeKey, Vm } from "../../support/sshd.ts";

/** A real sshd, and what Azure says about it. */
async function machine(lab: Lab, keyFile = "home/.ssh/id_azure", ...keyFlags: string[]) {
  const vm = new Vm(lab);
  await vm.start();
  const key = await makeKey(lab, keyFile, ...keyFlags);
  vm.authorize(key);
  return { vm, ssh: { key, port: vm.port, user: vm.user } };
}

const failure = (code: number, text: string) => ({ code, stderr: expect.stringContaining(text) });

test("add logs in with a key from Studio, follows a change of port, and rm leaves no config behind", async () => {
  await using lab = new Lab();
  const azure = new Azure(lab);
  const pem = "home/.ssh/my key 100% é.pem";
  const { vm, ssh } = await machine(lab, pem, "-t", "rsa", "-b", "2048", "-m", "PEM");
  rmSync(lab.file(`${pem}.pub`));
  await makeKey(lab, "home/.ssh/id_other");
  const workspace = azure.workspace("research", [instance("ci-demo", { ...ssh, state: "JobRunning" })]);

  chmodSync(lab.file(pem), 0o644);
  const exposed = await azure.run("add", "ci-demo");
  expect(exposed).toMatchObject({ ...failure(1, "chmod 600"), stdout: expect.stringMatching(/^wrote Host ci-demo/) });
  expect(statSync(lab.home.file(".ssh/config")).mode & 0o777).toBe(0o600);

  chmodSync(lab.file(pem), 0o600);
  expect((await azure.run("add", "ci-demo")).stdout).toBe(`unchanged: Host ci-demo (workspace research)
connected as ${vm.user} on ${await lab.ok(["uname", "-n"])}
ci-demo: ${vm.user}@127.0.0.1:${vm.port}, key ~/.ssh/my key 100% é.pem, config ~/.ssh/config
`);
  expect(await lab.ok(["ssh", "-o", "BatchMode=yes", "ci-demo", "pwd"])).toBe(vm.home.path);

  await vm.stop();
  vm.port = freePort();
  await vm.start();
  workspace.computes = [instance("ci-demo", { ...ssh, port: vm.port })];
  const previous = lab.home.read(".ssh/config");
  const moved = JSON.parse((await azure.run("add", "ci-demo", "--json")).stdout);
  expect(lab.read(moved.backup)).toBe(previous);
  expect(moved).toEqual({
    name: "ci-demo",
    subscription: SUBSCRIPTION,
    resource_group: "ml",
    workspace: "research",
    state: "Running",
    address: "127.0.0.1",
    port: vm.port,
    user: vm.user,
    private: false,
    identity_file: lab.file(pem),
    config: lab.home.file(".ssh/config"),
    change: "updated",
    backup: expect.any(String),
    login: { user: vm.user, hostname: expect.any(String) },
  });

  await vm.stop();
  rmSync(vm.file("sshd/host_key"));
  await vm.start();
  const forget = `ssh-keygen -R '[127.0.0.1]:${vm.port}'`;
  expect(await azure.run("add", "ci-demo")).toMatchObject(failure(1, forget));

  expect(await azure.run("rm", "ci-demo")).toEqual({
    code: 0,
    stdout: "removed Host ci-demo from ~/.ssh/config\n",
    stderr: `To forget its host key: ${forget}\n`,
  });
  expect(lab.home.exists(".ssh/config")).toBe(false);
});

test("one name in several workspaces is never guessed, and a closed workspace is not a missing name", async () => {
  await using lab = new Lab();
  const azure = new Azure(lab);
  const { ssh } = await machine(lab);
  azure.workspace("closed", [], { refusal: "Forbidden" });
  azure.workspace("research", [instance("twin", ssh), instance("only", ssh)]);
  azure.workspace("research", [instance("twin", ssh)], { group: "équipe(2)" });
  azure.workspace("far", [instance("twin", ssh)], { subscription: OTHER_SUBSCRIPTION });
  const chosen = async (...flags: string[]) => JSON.parse((await azure.run("add", "twin", "--json", ...flags)).stdout);

  expect(await azure.run("add", "twin")).toMatchObject(failure(1, "-w research -g ml or -w research -g 'équipe(2)'"));
  expect(await azure.run("add", "absent")).toMatchObject(failure(1, "no access to workspace closed"));
  expect(await azure.run("add", "absent", "-w", "research")).toMatchObject(failure(1, "has an instance named absent"));
  expect(await azure.run("add", "twin", "-w", "reserch")).toMatchObject(failure(1, "Did you mean research?"));
  expect(lab.home.exists(".ssh/config")).toBe(false);

  expect(await chosen("--workspace", "Research", "-g", "équipe(2)")).toMatchObject({ resource_group: "équipe(2)" });
  expect(await chosen("--subscription", OTHER_SUBSCRIPTION)).toMatchObject({ workspace: "far", change: "updated" });
  expect(await azure.run("add", "only")).toMatchObject(failure(0, "not searched for another only"));
});

test("a private instance with no registered key is reached with --identity and --port", async () => {
  await using lab = new Lab();
  const azure = new Azure(lab);
  const key = `downloads/it's a "key" #1 \\ %h`;
  const { vm } = await machine(lab, key);
  azure.workspace("research", [instance("inner", { network: "private", user: vm.user })]);

  expect(await azure.run("add", "inner")).toMatchObject(failure(1, "--identity"));
  const through = (port: number) => azure.run("add", "inner", "-i", key, "--port", `${port}`);
  expect(await through(freePort())).toMatchObject(failure(1, "virtual network"));
  expect(await through(vm.port)).toMatchObject({ code: 0, stdout: expect.stringContaining("connected as") });
  expect(statSync(lab.home.file(".ssh")).mode & 0o777).toBe(0o700);
});

test("a key with a passphrase is found with no .pub, and a .pub with no key is not used", async () => {
  await using lab = new Lab();
  const azure = new Azure(lab);
  const { ssh } = await machine(lab, "home/.ssh/locked", "-N", "passphrase", "-a", "1");
  rmSync(lab.home.file(".ssh/locked.pub"));
  const orphan = await makeKey(lab, "home/.ssh/orphan");
  rmSync(lab.home.file(".ssh/orphan"));
  const lost = await makeKey(lab, "lost");
  const fingerprint = (await lab.ok(["ssh-keygen", "-lf", "lost"])).split(" ")[1]!;
  azure.workspace("research", [instance("a", ssh), instance("b", { key: orphan }), instance("c", { key: lost })]);

  expect(await azure.run("add", "a")).toMatchObject(failure(1, `ssh-add ${lab.home.file(".ssh/locked")}`));
  expect(await azure.run("add", "b")).toMatchObject(failure(1, "~/.ssh/orphan.pub is the public key"));
  expect(await azure.run("add", "c")).toMatchObject(failure(1, fingerprint));
});

test("a compute that cannot be an ssh host, or whose values are unsafe, writes nothing", async () => {
  await using lab = new Lab();
  const azure = new Azure(lab);
  azure.workspace("research", [
    cluster("pool"),
    instance("off", { ssh: "Disabled" }),
    instance("asleep", { state: "Stopped", network: "gone" }),
    instance("user", { user: "me\n  ForwardAgent yes" }),
    instance("key", { key: "ssh-rsa ???" }),
  ]);
  const causes = {
    pool: "is AmlCompute compute",
    off: "SSH access turned off",
    asleep: "is Stopped and has no public address.\nStart it",
    user: "not a user name",
    key: "not an ssh key",
  };
  for (const [name, cause] of Object.entries(causes)) {
    expect(await azure.run("add", name)).toMatchObject({ ...failure(1, cause), stdout: "" });
  }
  azure.workspace("odd", [], { group: "ml\nForwardAgent yes" });
  expect(await azure.run("add", "off")).toMatchObject(failure(1, "not the id of a workspace"));
  expect(lab.home.exists(".ssh")).toBe(false);
});
