import { expect, test } from "bun:test";
import { hostedRepo, polls } from "../../support/hosted.ts";
import { say, shellAgent, startDaemon } from "../../support/jobs.ts";
import { Lab, until } from "../../support/lab.ts";

test("an idle poll is at most three requests, all 304, with 5 open pull requests or 500", async () => {
  await using lab = new Lab();
  const { repo, github } = await hostedRepo(lab, { ".wt.jsonc": '{ "landing": { "required_reviews": 0 } }' });
  await shellAgent(repo, "lead", `touch "$(basename "$PWD").txt"; ${say({ decision: "implemented" })}`);
  // Of wt's own three, two wait for a running check and one has no check at all.
  github.onHead = ({ head, number }) => number < 3 && github.setCheck(head, "test", null);
  for (const name of ["one", "two", "three"]) await repo.json("agent", "implement", "lead", name);
  const main = github.tip("main")!;
  await startDaemon(lab, "--poll", "100ms");

  for (const count of [5, 500]) {
    while (github.pulls.length < count) {
      const { number } = github.openPull(`theirs-${github.pulls.length}`, { head: main, baseAtOpening: main });
      github.comment(number, "Looks good", "visitor");
    }
    await polls(github, 3);
    const idle = await polls(github, 4);
    expect(idle.map((poll) => poll.map(({ status }) => status))).toEqual(Array(4).fill([304, 304, 304]));
  }

  // That is still enough to notice a check that ends, and a command that is five pages down.
  github.comment(9, "/wt help");
  for (let count = 0; count < 450; count++) github.comment(10, "+1", "visitor");
  github.setCheck(github.pulls[1]!.head, "test", "success");
  await until("the merge", () => github.merges.length > 0);
  await until("the help", () => github.comments.some(({ number, body }) => number === 9 && body.includes("| Command")));
  expect(github.merges).toMatchObject([{ number: 2 }]);
});
