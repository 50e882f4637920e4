import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { installAgents } from "../support/agents.ts";
import { CHECKOUT, DIST, Lab } from "../support/lab.ts";

const readme = readFileSync(`${CHECKOUT}/README.md`, "utf8");
const lines = [...readme.matchAll(/```sh\n(.*?)\n```/gs)].flatMap(([, block]) => block.split("\n"));

test("the README's commands take a newcomer from a checkout to a landed and restored task", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { "test.sh": "#!/bin/sh\ntest -e redirect.txt\n" });
  await repo.ok(["chmod", "+x", "test.sh"]);
  await repo.commit({});
  lab.defer(() => repo.wt("daemon", "stop"));
  const model = installAgents(lab, { trusted: [repo] });
  lab.env.PATH = lab.env.PATH.replace(DIST, lab.home.file(".local/bin"));
  lab.env.WT_AGENT_ARGS = `--allowedTools Bash --permission-mode acceptEdits`;
  const commit = (file) => ({
    tool: "Bash",
    input: { command: `echo kept >${file} && git add . && git commit -qm Work` },
  });
  // The briefs name no play, so the unnamed one runs.
  const work = ({ messages }) => commit(JSON.stringify(messages).includes("Add tax") ? "tax.txt" : "redirect.txt");
  model.play("", [work, { text: "All finished" }, { text: "It rounds so now" }]);

  let said = "";
  for (const line of lines) {
    if (line.startsWith("sh shell/test.sh"))
      expect(readFileSync(`${CHECKOUT}/.ci/run`, "utf8")).toContain("shell/test.sh");
    else said += await repo.ok(["sh", "-c", line], { cwd: line.startsWith("sh ") ? CHECKOUT : repo.path });
  }
  expect(said).toMatch(
    /Installed Coppice.*Created fix-login.*fix-login is landed.*It rounds so now.*\+kept.*Landed tax.*Restored tax.*USAGE wt/s,
  );
  expect([repo.read("redirect.txt"), repo.read(".worktrees/tax/tax.txt")]).toEqual(["kept\n", "kept\n"]);
}, 400_000);
