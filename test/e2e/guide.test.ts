import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { installAgents } from "../support/agents.ts";
import { CHECKOUT, Lab, until } from "../support/lab.ts";
import { npmProject } from "../support/packages.ts";
import { refilled } from "../support/spares.ts";
import { Vm } from "../support/sshd.ts";
import { setUpSteering, shellStep } from "../support/steering.ts";
import { cloneOnto, linkWt } from "./remote/fixtures.ts";

const guide = readFileSync(`${CHECKOUT}/docs/guide.md`, "utf8");
const lines = [...guide.matchAll(/```sh\n(.*?)\n```/gs)].flatMap(([, block]) => block.split("\n"));

test("the guide's commands make a day, with the real Claude Code and Codex", async () => {
  await using lab = new Lab();
  const settings = { agent_args: { claude: ["--permission-mode=default", "--allowedTools=Bash"] } };
  const { repo, model } = await setUpSteering(lab, { settings });
  await repo.commit(await npmProject(lab, "1.0.0", { test: "greet" }));
  lab.defer(() => repo.wt("daemon", "stop"));
  const vm = new Vm(lab);
  linkWt(vm);
  installAgents(vm, { trusted: [await cloneOnto(vm, repo)] });
  await vm.start();
  await vm.register("vm1");

  // The briefs name no play, so the unnamed one runs, and goes by what was asked.
  const commit = (file, text) => `echo ${text} >${file} && git add ${file} && git commit -qm Work`;
  const work = ({ messages, input }) => {
    const said = JSON.stringify(messages ?? input);
    if (input) return shellStep("codex", commit("tax", "codex"), true);
    return shellStep("claude", commit(/Add (?:the )?(cart|tax|search)/.exec(said)[1], "claude"));
  };
  model.play("", [
    work,
    { text: "All finished" },
    shellStep("claude", commit("tax", "even")),
    { text: "It rounds so now" },
  ]);

  let said = "";
  for (const line of lines) {
    // A person does not type this fast.
    if (line.startsWith("wt move")) await until("a turn", async () => (await repo.wt("read", "search")).code === 0);
    const { code, stdout, stderr } = await repo.run(["sh", "-c", line]);
    expect({ line, code, stderr }).toMatchObject({ line, code: line.includes("exits 3") ? 3 : 0 });
    said += stdout;
  }
  expect(said).toMatch(
    /tax-codex +waiting.*Allowed.*It rounds so now.*\+even.*before turn 2.*cart is landed.*Landed tax-codex.*Moved search.*All finished/s,
  );
  expect([repo.read("cart"), repo.read("tax"), await repo.json("list")]).toEqual(["claude\n", "codex\n", []]);
  await refilled(repo);
}, 400_000);
