import { expect, test } from "bun:test";
import { filesOf } from "../../support/contents.ts";
import { Lab } from "../../support/lab.ts";
import { API, mail, setUpTeam, WEB } from "./fixtures.ts";

test("status and handoff report the task's own changes, and the gate agrees", async () => {
  await using lab = new Lab();
  const verification = ["echo fine", "echo '```' broken; exit 7"];
  const { repo, web, api } = await setUpTeam(lab, { agents: [{ ...WEB, verification }, API] });
  const advice = async () => (await repo.json("team", "status")).worktrees.map((member) => member.merge_recommendation);
  await repo.commit({ "README.md": "Someone else's change\n" });
  api.write("API-REPORT.md", "");
  expect(await advice()).toEqual(["no action", "local-only changes: preserve or ignore"]);
  await web.commit({ "web/app.ts": "new\n" }, "Restyle");
  api.write("api/app.ts", "draft\n");
  expect(await advice()).toEqual(["review commits: merge or cherry-pick", "wait: source dirty files"]);

  const handoff = await web.json("handoff", "--send", "--risk", "Old browsers");
  expect(handoff).toMatchObject({
    changed_files: ["web/app.ts"],
    scope_violations: [],
    passed: false,
    merge_recommendation: "wait: verification failed",
  });
  const report = repo.read(handoff.message.path);
  expect(report).toStartWith("# Completed: Worktree handoff\n\nFrom: agent-web\nTo: coordinator\n");
  expect(report).toContain("Validation:\n````text\nPASSED: echo fine\n  fine\nFAILED (exit 7)");
  expect(report).toContain("- Old browsers");

  // What no hook can see.
  await web.commit({ "api/app.ts": "trespass\n" });
  await web.git("mv", "README.md", "web/README.md");
  await mail(repo, "agent-web", "Why?");
  const before = filesOf(repo.path);
  const status = await repo.json("team", "status");
  expect(filesOf(repo.path)).toEqual(before);
  expect(status.worktrees[0]).toMatchObject({
    ahead: 2,
    behind: 1,
    unread_mail: 1,
    scope_violations: ["README.md", "api/app.ts"],
    merge_recommendation: "manual review: scope violations",
  });
  expect(status.coordinator.unread_mail).toBe(1);
  expect(status.conflicts.pairs).toMatchObject([{ paths: ["api/app.ts"] }]);
  await web.git("reset", "--hard");
  const landing = await repo.wt("land", "agent-web");
  expect([landing.code, landing.stdout + landing.stderr]).toEqual([3, expect.stringContaining("api/app.ts")]);
});

test("closing keeps unmerged work, handoffs, notes and memory", async () => {
  await using lab = new Lab();
  const { repo, web, api } = await setUpTeam(lab);
  await web.commit({ "web/app.ts": "new\n" });
  web.write("REPORT.md", "still needed");
  api.write("REPORT.md", "findings");
  const { message } = await api.json("handoff", "--send");
  await repo.json("team", "close", "--dry-run");
  expect(api.read("REPORT.md")).toBe("findings");

  const [kept, removed] = await repo.json("team", "close");
  expect(kept).toMatchObject({ removed: false, reason: expect.stringContaining("neither merged nor pushed") });
  expect([web.read("REPORT.md"), web.exists("TASKS_WEB.md"), api.exists()]).toEqual(["still needed", true, false]);
  expect(repo.at(removed.archive).read("REPORT.md")).toBe("findings");
  expect([repo.exists(message.path), repo.exists(".mwa/memory/shared.md")]).toEqual([true, true]);
  expect((await repo.wt("mail", "send", "--to", "agent-api", "--topic", "x")).code).toBe(1);

  await repo.git("merge", "--squash", "feat/agent-web");
  await repo.commit({});
  expect(await repo.json("team", "close")).toMatchObject([{ name: "agent-web", removed: true }]);
  expect(await repo.git("status", "--short")).toBe("");
  expect(repo.read(".git/config")).not.toContain("includeIf");
});

test("a handoff can be compared with another base", async () => {
  await using lab = new Lab();
  const { web } = await setUpTeam(lab);
  const first = await web.commit({ "web/one.ts": "1" });
  await web.commit({ "web/two.ts": "2" });
  expect((await web.json("handoff", "--base", first)).changed_files).toEqual(["web/two.ts"]);
  expect(await web.wt("handoff", "--base", "mian")).toMatchObject({ code: 1, stderr: expect.stringContaining("mian") });
});
