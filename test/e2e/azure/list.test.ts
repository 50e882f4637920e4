import { expect, test } from "bun:test";
import { Azure, cluster, instance, OTHER_SUBSCRIPTION, SUBSCRIPTION } from "../../support/azure/cloud.ts";
import { DIST, Lab } from "../../support/lab.ts";

test("list reads every page of workspaces and computes, and names a workspace that it could not read", async () => {
  await using lab = new Lab();
  const azure = new Azure(lab);
  const first = azure.workspace("first", [instance("one")]);
  azure.workspace("empty");
  azure.workspace("last", [
    cluster("pool"),
    instance("off", { ssh: "Disabled" }),
    { name: "bare", properties: { computeType: "ComputeInstance", properties: null } },
    instance("asleep", { state: "Stopped", network: "gone" }),
    instance("inner", { network: "private" }),
  ]);
  const last = "asleep last Stopped -:50000\ninner last Running 127.0.0.1:22\n";
  expect(await azure.run("list")).toEqual({
    code: 0,
    stdout: `one first Running 127.0.0.1:50000\n${last}`,
    stderr: "",
  });
  expect(JSON.parse((await azure.run("list", "-w", "first", "--json")).stdout)).toEqual([
    {
      name: "one",
      subscription: SUBSCRIPTION,
      resource_group: "ml",
      workspace: "first",
      state: "Running",
      address: "127.0.0.1",
      port: 50_000,
      user: "azureuser",
      private: false,
    },
  ]);
  first.refusal = "Forbidden";
  expect(await azure.run("list")).toEqual({
    code: 1,
    stdout: last,
    stderr: expect.stringContaining("no access to workspace first"),
  });
});

test("no instances, no such subscription, no login and no az each say so", async () => {
  await using lab = new Lab();
  const azure = new Azure(lab);
  const says = (code: number, text: string) => ({ code, stdout: "", stderr: expect.stringContaining(text) });
  expect(await azure.run("list")).toEqual(says(0, "no compute instance"));
  expect((await azure.run("list", "--json")).stdout).toBe("[]\n");
  expect(await azure.run("list", "--subscription", "Research")).toEqual(says(2, "not a subscription id"));
  azure.cloud.subscriptions.pop();
  expect(await azure.run("list", "--subscription", OTHER_SUBSCRIPTION)).toEqual(says(1, "Azure has no subscription"));
  azure.cloud.login = "expired";
  expect(await azure.run("list")).toEqual(says(1, "expired.\nRun: az login"));
  azure.cloud.login = "none";
  expect(await azure.run("list")).toEqual(says(1, "not logged in"));
  expect(await lab.run(["azml-ssh-host", "list"], { env: { PATH: DIST } })).toEqual(says(1, "(az) is not installed"));
});

test("a throttled request is tried again, but neither for ever nor after a long wait", async () => {
  await using lab = new Lab();
  const azure = new Azure(lab);
  azure.workspace("first", [instance("one")]);
  const list = async (throttle) => {
    lab.write("azure/calls", "");
    azure.cloud.throttle = throttle;
    const { stdout } = await azure.run("list", "--json");
    return [JSON.parse(stdout), azure.calls.filter((call) => call.startsWith("rest")).length];
  };
  const throttled = { error: { code: "azure-throttled" } };
  expect(await list({ times: 1, seconds: 0 })).toMatchObject([[{ name: "one" }], 4]);
  expect(await list({ times: 9, seconds: 0 })).toMatchObject([throttled, 4]);
  expect(await list({ times: 1, seconds: 300 })).toMatchObject([throttled, 1]);
});
