import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { installAgents, typeLine } from "../support/agents.ts";
import { CHECKOUT, DIST, Lab, until } from "../support/lab.ts";

const readme = readFileSync(`${CHECKOUT}/README.md`, "utf8");
const lines = [...readme.matchAll(/```sh\n(.*?)\n```/gs)].flatMap(([, block]) => block.split("\n"));

test("the README's commands take a newcomer from a checkout to a landed and restored task", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const model = installAgents(lab, { trusted: [repo] });
  lab.env.PATH = lab.env.PATH.replace(DIST, lab.home.file(".local/bin"));
  lab.env.WT_AGENT_ARGS = `--allowedTools Bash --permission-mode acceptEdits`;
  const commit = "echo kept > redirect.txt && git add . && git commit -qm 'Keep the redirect'";
  // The brief names no play, so the unnamed one runs.
  model.play("", [{ tool: "Bash", input: { command: commit } }, { text: "All finished" }]);

  async function watchInTerminal(line: string) {
    await lab.tmux("new-session", "-d", "-s", "me", "-c", repo.path, `unset TMUX; ${line}`);
    await until(
      () => lab.screen("me"),
      async () => (await lab.screen("me")).includes("All finished"),
    );
    await typeLine(lab, "me", "/exit");
    await until("the agent to end", async () => (await repo.json("list"))[0].agent_state === "exited");
    await until("its process to end", async () => !(await repo.wt("rm", "fix-login")).stderr.includes("in use"));
    await lab.tmux("send-keys", "-t", "me", "C-b", "d");
  }

  let said = "";
  for (const line of lines) {
    if (line.startsWith("sh shell/test.sh"))
      expect(readFileSync(`${CHECKOUT}/.ci/run`, "utf8")).toContain("shell/test.sh");
    else if (line.startsWith("wt attach")) await watchInTerminal(line);
    else said += await repo.ok(["sh", "-c", line], { cwd: line.startsWith("sh ") ? CHECKOUT : repo.path });
  }
  expect(said).toMatch(/Installed Coppice.*Created fix-login.*\+kept.*Landed fix-login.*Restored fix-login.*TASKS/s);
  expect([repo.read("redirect.txt"), repo.read(".worktrees/fix-login/redirect.txt")]).toEqual(["kept\n", "kept\n"]);
}, 400_000);
